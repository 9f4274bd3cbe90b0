"""`python -m monitor` is the `agent-monitor` command."""

from monitor.cli.main import run

if __name__ == "__main__":
    run()
