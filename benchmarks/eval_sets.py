"""The cost of `test` and `compare` as whole commands, with an agent that answers at once.

Run as `python -m benchmarks.eval_sets`. Ten times the cases should cost at most ten times as much.
"""

import json
import tempfile
from pathlib import Path

from benchmarks.processes import measure_command

AGENT = """
from monitor.demo.agent import v1 as traced

def instant(messages):
    order = int(messages[-1]["content"].split()[-1])
    call = {"name": "get_order", "args": {"order_id": order}, "result": {"ships": "Friday"}}
    return {"output": f"Order {order} ships on Friday.", "tool_calls": [call]}

def wrong(messages):
    return "Order 1 is lost."
"""


def eval_set(count):
    def case(order):
        turn = {
            "user_content": {"parts": [{"text": f"Where is order {order}"}]},
            "final_response": {"parts": [{"text": f"Order {order} ships on Friday."}]},
            "intermediate_data": {
                "tool_uses": [{"name": "get_order", "args": {"order_id": order}}]
            },
        }
        return {"eval_id": f"order_{order}", "conversation": [turn]}

    return json.dumps({"eval_set_id": "orders", "eval_cases": list(map(case, range(count)))})


def main():
    print("| command | cases | seconds | CPU seconds | MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "agent.py").write_text(AGENT)
        for count in (1, 1000, 10_000):
            Path(folder, "a.test.json").write_text(eval_set(count))
            commands = {
                f"test, {name} agent": [
                    *("test", "a.test.json", "--agent", f"agent.py:{name}"),
                    *("--report", f"{name}.json", "--junit", "junit.xml"),
                ]
                for name in ("instant", "wrong", "traced")
            } | {"compare": ["compare", "instant.json", "wrong.json"]}
            for label, arguments in commands.items():
                wall, cpu, peak = measure_command(folder, *arguments)
                print(f"| {label} | {count} | {wall:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
