"""The monitor beside MLflow and Phoenix, in one run.

    SHARED_DIR=... python -m benchmarks.compare_peers [--traces N] [--peer-traces N] [--no-phoenix]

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

import httpx

from benchmarks import peers, real_traffic, scenarios, workload
from benchmarks.processes import Tree, folder_mb
from tests.support.needs import ROOT, TOOLS
from tests.support.service import free_port

ROWS = {
    "per_cpu_s": ("real runs per CPU-second", "{:,.0f}"),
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
                httpx.get(f"http://127.0.0.1:{port}/", trust_env=False).raise_for_status()
                figures["with_pages_mb"] = tree.rss_mb()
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


def _replayed_to(peer, runs):
    bodies = real_traffic.requests(runs)
    return peers.measure(peer, bodies, len(runs), real_traffic.span_count(runs))


def _print_rates(title, ours, theirs):
    rate, rival = ours["per_cpu_s"], theirs["per_cpu_s"]
    print(f"| {title} | {rate:,.0f} | {rival:,.0f} | {rate / rival:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--traces", type=int, default=20_000)
    parser.add_argument("--peer-traces", type=int, default=2000)
    parser.add_argument("--no-phoenix", dest="peers", action="store_const", const=["MLflow"])
    parser.set_defaults(peers=list(peers.PEERS))
    options = parser.parse_args()
    runs = real_traffic.public_runs()
    ours = installed_figures() | scenarios.replayed(runs)
    theirs = {name: _replayed_to(name, runs) for name in options.peers}
    print(f"| | agent-monitor | {' | '.join(theirs)} | against MLflow |")
    print("|---|" + "--:|" * (len(theirs) + 2))
    for key, (title, form) in ROWS.items():
        cells = " | ".join(form.format(figures[key]) for figures in (ours, *theirs.values()))
        ratio = f"{ours[key] / theirs['MLflow'][key]:.2f}" if theirs["MLflow"][key] else ""
        print(f"| {title} | {cells} | {ratio} |", flush=True)

    print("\n| traces per CPU-second | agent-monitor | MLflow | ratio |\n|---|--:|--:|--:|")
    closed = scenarios.with_sessions_closed(runs)
    _print_rates("real runs, with their sessions closed", closed, theirs["MLflow"])
    for title, some in (
        ("real runs, with long search results", real_traffic.mixed_runs()),
        ("coding runs", real_traffic.coding_runs(500)),
    ):
        _print_rates(title, scenarios.replayed(some), _replayed_to("MLflow", some))
    few = options.peer_traces
    bodies = list(scenarios.plain(few))
    mlflow = peers.measure("MLflow", bodies, few, few * workload.SPANS_PER_TRACE)
    for title, name in (("synthetic", "http"), ("synthetic, a tenth sampled", "sampled")):
        _print_rates(title, scenarios.SCENARIOS[name](options.traces), mlflow)
    print(f"\nidle after a page was opened: {ours['with_pages_mb']:.0f} MB")
    print(f"--help {ours['help_s']:.2f} s; import scorers and load them {ours['import_s']:.2f} s")


if __name__ == "__main__":
    main()
