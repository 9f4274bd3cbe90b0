"""A bug of our own sets data aside on disk, blocks nothing else, and is made good by a replay."""

import os
import time

import pytest

from monitor.config import load_config
from monitor.errors import UnavailableError
from monitor.formats.outcome import Unstored
from monitor.scoring.dead_letters import DeadLetters
from tests.faults.ledger import files_of
from tests.support.interactions import agent_span, good, hex_id, spans
from tests.support.kafka import shared_broker
from tests.support.service import wait_for

BUGS = """
import os, sys
if "serve" in sys.orig_argv:
    from monitor.formats import otlp
    from monitor.results.privacy import Privacy
    from monitor.scoring.inline import InlineScoring
    from monitor.traces.assembly import Assembler
    from monitor.traces.completeness import CompletenessCheck

    def break_on(owner, name, word, text=repr):
        real = getattr(owner, name)
        def broken(*arguments, **options):
            if word in text(arguments) and not os.path.exists(os.environ["FIXED"]):
                raise KeyError(word)
            return real(*arguments, **options)
        setattr(owner, name, broken)

    break_on(Privacy, "kept", "Storing")
    break_on(InlineScoring, "score", "Grading")
    break_on(Assembler, "add", "Assembling")
    break_on(CompletenessCheck, "run", "unreadable", lambda a: repr(vars(a[0])))
    break_on(otlp, "_from_protobuf", "Decoding")
"""


@pytest.fixture
def buggy(tmp_path):
    """The environment of a service that has bugs until the file `fixed` exists."""
    (tmp_path / "sitecustomize.py").write_text(BUGS)
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", ".")])
    return {"PYTHONPATH": path, "FIXED": str(tmp_path / "fixed")}


def test_what_a_bug_stops_is_kept_and_replayed(serve, buggy, tmp_path):
    broker = shared_broker()
    topic, schema_header = broker.fresh_topic("otlp_spans"), b"\0\0\0\0\7\0"
    service = serve({"kafka": broker.config(topic)}, env=buggy)
    service.send(good("a"), good("b", input="Storing?"), good("c", input="Grading?"), good("d"))
    service.send_otlp(spans((1, 1, None, agent_span("Assembling?", "Yes."))))
    service.send_otlp(spans((2, 1, None, agent_span("Reading?", "Yes.")), service="unreadable"))
    broker.produce(topic, [schema_header + spans((3, 1, None, agent_span("Decoding?", "Yes.")))])
    service.wait_metric("not_scored_total", 5, 30, reason="internal_error")
    service.wait_metric("dead_letters", 4)
    assert service.metric("interactions_scored_total") == 2
    assert service.metric("not_scored_total", reason="malformed") == 0
    assert "dead-letters" in service.http.get("/api/interactions/b").text
    assert "Storing?" not in service.log
    assert {path.stat().st_mode & 0o77 for path in service.data.glob("dead-letters/*")} == {0}

    service.cli("dead-letters", "--replay")  # too soon: they are kept again
    service.wait_metric("not_scored_total", 10, 30, reason="internal_error")
    (tmp_path / "fixed").touch()
    service.kill()
    service.cli("dead-letters", "--replay")
    service.start()
    for key in ("b", "c", *map(hex_id, (1, 2, 3))):
        assert service.result(key, 30)["interaction"]["output"]
    wait_for(lambda: service.cli("dead-letters").stdout == "0 dead letters\n")


def test_forget_reaches_dead_letters(serve, buggy, tmp_path):
    service = serve(env=buggy)
    service.send(
        good("a", input="Storing wombats?", session_id="s-1"),
        good("b", input="Storing quokkas?", session_id="s-10"),
    )
    service.send_otlp(spans((0xAB, 1, None, agent_span("Assembling numbats?", "Yes."))))
    service.wait_metric("not_scored_total", 3, reason="internal_error")
    service.stop()
    for key in ("s-1", hex_id(0xAB)):
        assert "erased 1 from the dead letters" in service.cli("forget", key).stdout
    left = files_of(service)
    assert [word in left for word in (b"wombats", b"numbats", b"quokkas")] == [False, False, True]
    assert "deleted 1" in service.cli("dead-letters", "--delete").stdout
    assert b"quokkas" not in files_of(service)


def test_a_short_id_takes_no_letter_of_a_longer_one(tmp_path):
    letters = DeadLetters(load_config(None), tmp_path)
    for session in ("s-1", "s-10", "us-1"):
        span = agent_span("Open?", "Yes.") | {"session.id": session}
        letters.add(Unstored("request", spans((1, 1, None, span))))
        letters.add(Unstored("request", f'{{"session_id": "{session}"}}'.encode()))
    assert [letters.remove_unread_with(key) for key in ("s-1", "s-10", "us-1")] == [2, 2, 2]


def test_dead_letters_are_bounded_and_expire(tmp_path):
    letters = DeadLetters(load_config(None, {"inbox": {"max_mb": 1}}), tmp_path)
    letters.add(Unstored("request", bytes(2**20)))
    with pytest.raises(UnavailableError, match="full"):
        letters.add(Unstored("request", b"{}"))
    letters.expire(time.time() + 13 * 86_400)
    assert len(list(letters)) == 1
    letters.expire(time.time() + 15 * 86_400)
    letters.add(Unstored("request", b"{}"))
    assert [letter.size for letter in letters] == [2]
