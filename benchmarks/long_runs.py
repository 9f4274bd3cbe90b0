"""The peak memory of `serve` while many long runs are open at once, and whether each ends right."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.processes import MB, Tree
from tests.support import long_runs
from tests.support.interactions import hex_id
from tests.support.service import Service, wait_for


def send(service: Service, body: bytes) -> None:
    wait_for(lambda: service.send_otlp(body).status_code == 200, 600, "room in the inbox")


def is_right(service: Service, trace: int, steps: int) -> bool:
    """Odd runs crash at their end."""
    result = service.result(hex_id(trace))
    run = result["interaction"]
    ending = run["error"] if trace % 2 else run["output"]
    is_whole = len(run["tool_calls"]) == steps and not run["metadata"]
    is_judged_right = not (trace % 2 and result["passed"])
    return is_whole and is_judged_right and ending == (long_runs.ANSWER, long_runs.CRASH)[trace % 2]


def measure(runs: int, steps: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        service = Service(Path(folder), {"assembly": {}}).start()
        try:
            process = Tree(service.process.pid)
            idle_mb, cpu, sent = process.rss_mb(), process.cpu(), 0
            traces = range(2, runs + 2)
            each = (long_runs.requests(trace, steps, crashes=trace % 2) for trace in traces)
            for bodies in zip(*each, strict=True):
                for body in bodies:
                    send(service, body)
                    sent += len(body)
            service.wait_scored(runs, seconds=600)
            peak_mb, cpu = process.peak_mb, process.cpu() - cpu
            right = sum(is_right(service, trace, steps) for trace in traces)
        finally:
            service.kill()
    return (
        f"{runs} runs of {steps} steps, {sent / MB:.0f} MB of spans: {right} whole and right, "
        f"peak {peak_mb:.0f} MB ({peak_mb / idle_mb:.1f} times idle), {cpu:.0f} CPU-seconds"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["200x40", "1x500"], metavar="RUNSxSTEPS")
    for size in parser.parse_args().sizes:
        print(measure(*map(int, size.split("x"))), flush=True)


if __name__ == "__main__":
    main()
