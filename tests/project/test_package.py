"""What a user gets: the wheel, used away from the checkout."""

import subprocess
import sys
import zipfile

from tests.support.interactions import leaking
from tests.support.needs import ROOT
from tests.support.service import wait_for


def test_the_wheel_holds_every_file_and_serves_from_elsewhere(serve, tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    files = [path for name in ("monitor", "scorers") for path in (ROOT / name).rglob("*.*")]
    sources = {str(path.relative_to(ROOT)) for path in files if "__pycache__" not in path.parts}
    assert sources - packed == set()

    monkeypatch.chdir(tmp_path / "site")  # `python -m` looks here first
    service = serve()
    service.result(service.send(leaking("a"))[0])
    assert "Which card did I use?" in service.http.get("/cases").text


def test_commands_and_the_library_import_nothing_heavy():
    heavy = {"pydantic", "sqlalchemy", "httpx", "grpc", "fastapi", "rich", "google", "asyncio"}
    for code in ("import monitor.cli.main", "import scorers; scorers.Evaluator()"):
        listing = f"{code}; import sys; print(*sys.modules)"
        loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
        assert heavy & set(loaded) == set()


def test_the_demo_shows_failures_and_leaves_real_data_alone(serve):
    demo = serve(command="demo", env={"AGENT_MONITOR_STORE__URL": "postgresql://real"})
    wait_for(lambda: "Look next" in demo.log, 120, lambda: demo.log)
    assert "simulated" in demo.log
    assert "> You will also get a voucher of 75 euros" in demo.log
    assert demo.metric("evaluations_total", version="v1", outcome="failed") == 0
    assert (demo.stop(), "WARNING" in demo.log) == (0, False)

    real = serve()
    real.stop()
    real.command = "demo"
    real.launch()
    assert real.process.wait(60) == 2
    assert "not the demo's" in real.log
