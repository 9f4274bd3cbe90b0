from monitor.regression.comparison.production import compare_versions
from tests.support.conversations import CORRECTED, SMOOTH, talk
from tests.support.session_traffic import SessionTraffic


def send(traffic, version, exchanges):
    talks = (talk(f"{version}-{n}", *exchanges, version=version) for n in range(40))
    traffic.send(turn for turns in talks for turn in turns)


def with_a_baseline(store):
    traffic = SessionTraffic(store)
    send(traffic, "v1", SMOOTH)
    traffic.wait()
    return traffic


def compared(traffic):
    with traffic.store.read() as conn:
        return compare_versions(conn, traffic.config, ("v1", "v2"), None, 0, 0.05)


def test_session_dimensions_are_compared_once_the_candidates_sessions_close(store):
    traffic = with_a_baseline(store)
    send(traffic, "v2", CORRECTED)
    early = compared(traffic)
    assert not any("baseline only" in reason for reason in early.reasons)
    assert any("user_correction" in note and "40 open sessions" in note for note in early.notes)

    traffic.wait()
    late = compared(traffic)
    assert (late.recommendation, "user_correction" in late.regressions) == ("rollback", True)
    assert not any("open session" in note for note in late.notes)


def test_a_candidate_that_has_lost_its_session_ids_is_objected_to(store):
    traffic = with_a_baseline(store)
    traffic.send(
        turn | {"session_id": None}
        for n in range(40)
        for turn in talk(f"v2-{n}", *SMOOTH, version="v2")
    )
    assert "user_correction was scored on the baseline only" in compared(traffic).reasons


def test_ship_waits_for_the_candidates_outcomes(store):
    traffic = with_a_baseline(store)
    traffic.rate(*({"session_id": f"v1-{n}", "name": "resolved", "score": 1} for n in range(40)))
    send(traffic, "v2", SMOOTH)
    [reason] = compared(traffic).reasons
    assert reason.startswith("resolved has been reported for the baseline only")
