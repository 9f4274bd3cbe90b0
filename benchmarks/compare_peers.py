"""The monitor beside MLflow and Phoenix, in one run.

    python -m benchmarks.compare_peers [--traces N] [--peer-traces N]

The peers only store the traces; the monitor also scores each on its default dimensions.
Everything is installed under .tools/peers, each in an environment of its own.
"""

import argparse
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import peers, scenarios
from benchmarks.processes import Tree, folder_mb
from tests.support.needs import ROOT, TOOLS
from tests.support.service import free_port

ROWS = {
    "per_cpu_s": ("traces per CPU-second", "{:,.0f}"),
    "idle_mb": ("idle memory, MB", "{:.0f}"),
    "peak_mb": ("peak memory, MB", "{:.0f}"),
    "idle_cores": ("idle CPU, share of a core", "{:.1%}"),
    "ready_s": ("start to ready, s", "{:.2f}"),
    "install_mb": ("install, MB", "{:.0f}"),
}


def installed_figures():
    """What does not depend on traffic, measured on a fresh install of this checkout."""
    shutil.rmtree(TOOLS / "peers/agent-monitor", ignore_errors=True)
    venv = peers.install("agent-monitor", ["-c", ROOT / "constraints.txt", ROOT])
    command, starts = venv / "bin/agent-monitor", []
    for remaining in reversed(range(5)):
        with TemporaryDirectory() as data:
            port, started = free_port(), time.monotonic()
            options = ["--data", data, "--port", str(port), "--grpc-port", str(free_port())]
            process = subprocess.Popen([command, "serve", *options], stderr=subprocess.DEVNULL)
            starts.append(peers.seconds_until_ready(f"http://127.0.0.1:{port}/readyz", started))
            if not remaining:
                tree = Tree(process.pid)
                tree.settle()
                figures = {"idle_cores": tree.settle(30), "idle_mb": tree.rss_mb()}
            process.terminate()
            process.wait()
    return figures | {
        "ready_s": statistics.median(starts),
        "install_mb": folder_mb(venv),
        "help_s": _seconds(command, "--help"),
        "import_s": _seconds(venv / "bin/python", "-c", "import scorers; scorers.Evaluator()"),
    }


def _seconds(*command):
    times = []
    for _ in range(5):
        started = time.monotonic()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=Path.home())
        times.append(time.monotonic() - started)
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--traces", type=int, default=20_000)
    parser.add_argument("--peer-traces", type=int, default=2000)
    options = parser.parse_args()
    few = options.peer_traces
    ours = installed_figures() | scenarios.SCENARIOS["http"](options.traces)
    theirs = {name: peers.measure(name, list(scenarios.plain(few)), few) for name in peers.PEERS}
    print(f"| | agent-monitor | {' | '.join(theirs)} | against MLflow |\n|---|--:|--:|--:|--:|")
    for key, (title, form) in ROWS.items():
        cells = " | ".join(form.format(figures[key]) for figures in (ours, *theirs.values()))
        ratio = f"{ours[key] / theirs['MLflow'][key]:.2f}" if theirs["MLflow"][key] else ""
        print(f"| {title} | {cells} | {ratio} |")
    for title, name, traces in (
        (f"the same on the peers' {few:,} traces", "http", few),
        ("the same with `sampling: {rate: 0.1, by: trace}`", "sampled", options.traces),
    ):
        rate = scenarios.SCENARIOS[name](traces)["per_cpu_s"]
        print(f"| {title} | {rate:,.0f} | | | {rate / theirs['MLflow']['per_cpu_s']:.2f} |")
    print(f"\n--help {ours['help_s']:.2f} s; import scorers and load them {ours['import_s']:.2f} s")


if __name__ == "__main__":
    main()
