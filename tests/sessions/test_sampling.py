from monitor.config.sections import SamplingConfig
from monitor.scoring.sampling import RUNS_TO_RULE_OUT_SESSIONS, Sampler
from scorers import Interaction
from tests.support.conversations import SMOOTH, talk
from tests.support.interactions import agent_span, spans
from tests.support.service import wait_for


def test_a_session_is_kept_or_dropped_whole_as_spans_or_as_records(serve):
    service = serve({"sampling": {"rate": 0.5}, "assembly": {"grace_seconds": 0}})
    described = [
        (1 + 3 * session + turn, 1, None, agent_span(*SMOOTH[turn]) | {"session.id": f"t{session}"})
        for session in range(30)
        for turn in range(3)
    ]
    assert service.send_otlp(spans(*described)).status_code == 200
    service.send(*[turn for session in range(30) for turn in talk(f"r{session}", *SMOOTH)])
    counts = ("interactions_scored_total", "not_scored_total")
    wait_for(lambda: sum(map(service.metric, counts)) == 180)

    kept = service.http.get("/api/sessions?limit=200").json()["items"]
    assert {each["turns"] for each in kept} == {3}
    for source in "tr":
        assert 5 < sum(each["session_id"].startswith(source) for each in kept) < 25


def test_traces_are_dropped_unread_only_while_traffic_has_no_sessions():
    sampler = Sampler(SamplingConfig(rate=0.1))

    def read():
        return sum(sampler.is_worth_reading(bytes([n]) * 16, None) for n in range(200))

    assert read() == 200
    for number in range(RUNS_TO_RULE_OUT_SESSIONS):
        sampler.admit(Interaction(id=str(number), input="", output=""))
    assert read() < 40
    sampler.admit(Interaction(session_id="s", input="", output=""))
    assert read() == 200
