import random

from monitor.config.sections import AssemblyConfig, SamplingConfig
from monitor.formats.otlp import decode
from monitor.formats.outcome import Run
from monitor.scoring.sampling import Sampler
from monitor.traces.assembly import Assembler
from scorers import Interaction
from tests.support.conversations import SMOOTH, talk
from tests.support.interactions import agent_span, spans, tool_span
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


def kept_turns(sampler, session_id):
    trace_ids = [f"{session_id}-{turn}".encode() for turn in range(5)]
    return sum(
        sampler.is_worth_reading(trace_id, None)
        and sampler.admit(
            Interaction(session_id=session_id, trace_id=trace_id.hex(), input="", output="")
        )
        for trace_id in trace_ids
    )


def test_the_first_sessions_after_traffic_without_any_are_whole():
    for number in range(20):
        sampler = Sampler(SamplingConfig(rate=0.5))
        for run in range(1200):
            sampler.admit(Interaction(id=str(run), input="", output=""))
        assert kept_turns(sampler, f"s{number}") in (0, 5)


def test_sampling_by_trace_drops_traces_unread_and_keeps_the_rate():
    sampler = Sampler(SamplingConfig(rate=0.2, by="trace"))
    assert 25 < sum(sampler.is_worth_reading(bytes([n]) * 16, None) for n in range(200)) < 55
    assert 70 < sum(kept_turns(sampler, f"s{number}") for number in range(100)) < 130


def scattered_traces(rng):
    """Requests in any order, with a session on the root, a child, another service's run or none."""
    bodies = []
    for trace in range(1, 200):
        root, child, remote = (rng.choice([{}, {"session.id": f"{n}-{trace}"}]) for n in "abc")
        bodies += [
            spans((trace, 2, 1, tool_span("look_up", 1) | child)),
            spans((trace, 1, None, agent_span("Hi?", "Hello.") | root)),
            spans((trace, 3, None, agent_span("And?", "Done.") | remote), service="other"),
        ][: rng.choice([2, 3])]
    rng.shuffle(bodies)
    return bodies


def test_dropping_traces_by_their_roots_keeps_the_runs_that_reading_them_all_would():
    sampler, bodies = Sampler(SamplingConfig(rate=0.3)), scattered_traces(random.Random(1))

    def read(keep_session):
        assembler = Assembler(AssemblyConfig(), keep_session=keep_session)
        for body in bodies:
            assembler.add(decode(body, "traces", "protobuf"), 0, 0)
        runs = [one.interaction for one in assembler.flush() if isinstance(one, Run)]
        return len(runs), {run.id for run in runs if sampler.admit(run)}

    (all_read, kept), (fewer_read, kept_too) = read(None), read(sampler.may_keep_session)
    assert kept_too == kept
    assert len(kept) < fewer_read < 0.85 * all_read
