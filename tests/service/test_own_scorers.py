import pytest

from tests.support.interactions import CARD, good
from tests.support.placeholders import unnumbered
from tests.support.service import wait_for

CHECKS = """
import asyncio, os, time
from scorers import Score

def moody(interaction):
    if interaction.input == "raise":
        raise RuntimeError(f"choked on {interaction.output}")
    if interaction.input == "hang":
        time.sleep(3600)
    if interaction.input == "die":
        os.abort()
    if interaction.input == "rubbish":
        return 7
    return Score(0.25, "too curt", [interaction.output]) if interaction.input == "fail" else True

async def patient(interaction):
    await asyncio.sleep(3600 if interaction.input == "hang" else 0.01)
    return moody(interaction)

def gated(interaction):
    while not os.path.exists(interaction.input):
        time.sleep(0.05)
    return True

def stuck(interaction):
    time.sleep(3600)
"""


@pytest.fixture
def checks(tmp_path):
    (tmp_path / "checks.py").write_text(CHECKS)
    return tmp_path / "checks.py"


@pytest.mark.parametrize("function", ["moody", "patient"])
def test_a_faulty_scorer_is_an_error_for_its_dimension_alone(serve, checks, function):
    service = serve(
        {
            "dimensions": {"own": {"scorer": f"{checks}:{function}", "weight": 3}},
            "scoring": {"timeout_seconds": 1.5},
        }
    )
    moods = ["fine", "raise", "hang", "fail", "die", "rubbish", "well"]
    service.send(*(good(mood, input=mood) for mood in moods))
    results = {mood: service.result(mood) for mood in moods}
    own = {mood: result["scores"]["own"] for mood, result in results.items()}
    assert [score["score"] for score in own.values()] == [1, None, None, 0.25, None, None, 1]
    assert "RuntimeError" in own["raise"]["reasoning"]
    assert "more than 1.5 s" in own["hang"]["reasoning"]
    assert "ended its process" in own["die"]["reasoning"]
    assert all(result["scores"]["answered"]["passed"] for result in results.values())
    assert results["fail"]["overall"] == 0  # it failed, with three times the usual weight
    assert service.metric("evaluations_total", dimension="own", outcome="error") == 4
    assert [case["failed_dimensions"] for case in service.cases()] == [["own"]]
    assert service.stop() == 0


def test_a_scorer_that_always_hangs_is_paused(serve, checks):
    dimensions = {"own": {"scorer": f"{checks}:stuck"}}
    service = serve({"dimensions": dimensions, "scoring": {"timeout_seconds": 0.3}})
    service.send(*(good(f"i{n}") for n in range(500)))
    service.wait_scored(500)
    assert service.metric("evaluations_total", dimension="own", outcome="error") == 500


def test_a_scorer_with_a_rate_holds_up_nothing_and_adds_its_scores_late(serve, checks):
    dimensions = {
        "own": {"scorer": f"{checks}:moody", "rate": 0.5},
        "stuck": {"scorer": f"{checks}:stuck", "rate": 1},
    }
    config = {"dimensions": dimensions, "scoring": {"timeout_seconds": 3600}}
    service = serve(config | {"privacy": {"passing_texts_per_minute": 0}})
    service.send(
        *(
            good(f"i{n}", input="fail", history=[{"role": "user", "content": CARD}])
            for n in range(100)
        )
    )
    service.wait_scored(100)
    service.wait_metric("score_count", 35, dimension="own")
    [case] = wait_for(service.cases)
    assert case["failed_dimensions"] == ["own"]
    assert unnumbered(case["interaction"]["history"][0]["content"]) == "<CARD>"
    result = service.result(case["interaction"]["id"])
    assert (result["passed"], result["overall"]) == (False, 1)
    assert service.metric("score_count", dimension="own") < 65
    assert service.metric("score_sum", dimension="overall") == 100
    assert service.stop() == 0


def test_a_kill_loses_no_score_of_a_scorer_with_a_rate(serve, checks, store_config, tmp_path):
    dimensions = {"own": {"scorer": f"{checks}:gated", "rate": 1}}
    service = serve({"dimensions": dimensions, "scoring": {"timeout_seconds": 3600}} | store_config)
    service.send(*(good(f"i{n}", input=str(tmp_path / "go")) for n in range(40)))
    service.wait_scored(40)
    service.kill()
    (tmp_path / "go").touch()
    service.start().wait_metric("score_count", 40, dimension="own")
    assert all(service.result(f"i{n}")["scores"]["own"]["passed"] for n in range(40))
    assert service.metric("score_count", dimension="own") == 40
