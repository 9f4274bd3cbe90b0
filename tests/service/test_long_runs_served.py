"""Long runs through `serve`, with their text on disk."""

from benchmarks.long_runs import is_right
from tests.support import long_runs
from tests.support.service import wait_for


def test_spilled_runs_survive_a_kill_and_leave_no_text_behind(serve):
    service = serve({"assembly": {"grace_seconds": 0.1, "max_open_bytes": 1_000_000}})
    spill, endings = service.data / "spill", []
    for trace in range(1, 7):
        *steps, ending = long_runs.requests(trace, 15, crashes=trace % 2)
        assert service.send_otlp(b"".join(steps)).status_code == 200
        endings.append(ending)
    wait_for(lambda: any(spill.iterdir()))
    service.kill()
    service.start().send_otlp(b"".join(endings))
    service.wait_scored(6)
    assert all(is_right(service, trace, 15) for trace in range(1, 7))
    wait_for(lambda: not any(spill.iterdir()))
