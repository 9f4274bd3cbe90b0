"""Eval sets for tests, written as ADK and `cases export` write them."""

import json

from monitor.cases import export
from monitor.config import load_config
from monitor.regression import evaluate
from monitor.store.cases import Case
from scorers import Interaction, Score
from scorers.redaction import Redactor


def turn(question, answer=None, calls=None, **more):
    written = {"user_content": {"role": "user", "parts": [{"text": question}]}, **more}
    if answer is not None:
        written["final_response"] = {"role": "model", "parts": [{"text": answer}]}
    if calls is not None:
        written["intermediate_data"] = {"tool_uses": calls}
    return written


def case(case_id, *turns, **more):
    return {"eval_id": case_id, "conversation": list(turns), **more}


def call(name, **args):
    return {"name": name, "args": args}


def rubric(rubric_id, text, **more):
    return {"rubric_id": rubric_id, "rubric_content": {"text_property": text}, **more}


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")
    return path


def write_set(path, *cases):
    return write(path, {"eval_set_id": "set", "eval_cases": list(cases)})


def harvested(failed, case_id="c1", correction=None, calls=None, **interaction):
    """A case as the store holds it: redacted."""
    raw = Interaction(**{"id": "i1", "agent": "shop", "output": "Wrong."} | interaction)
    return Case(
        id=case_id,
        agent=raw.agent,
        first_seen=0,
        last_seen=0,
        failed_dimensions=failed,
        failures={name: Score(0.0, passed=False) for name in failed},
        interaction=Redactor().start().interaction(raw),
        expected_output=correction,
        expected_tool_calls=calls,
    )


def exported(*cases):
    return json.loads("".join(export.new_eval_set(cases, "harvested", load_config(None))))


def configured(**sections):
    return load_config(None, sections)


def run_one(cases, reply, **options):
    """The result of the only case; `reply` is an agent, or what it returns."""
    agent = reply if callable(reply) else lambda messages: reply
    (result,) = evaluate(cases, agent, **options).cases
    return result


def faults(result):
    return {failure.criterion: failure.message for failure in result.failures}
