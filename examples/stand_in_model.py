"""Runs a command beside a stand-in for a language model, so that the examples need no key.

    python examples/stand_in_model.py agent-monitor test …

It only counts shared words. For real verdicts, drop it and configure a judge (docs/judge.md).
"""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def words(text):
    return set(re.findall(r"\w{4,}|\d+", text.lower()))


def rate(system, record, keys):
    """By how many of the answer's words are in the expected answer, or else in the rubric."""
    sections = dict(re.findall(r"^[0-9a-f]{12} ([A-Z ]+)\n(.*)", record, re.MULTILINE))
    said, ratings = words(sections.get("ANSWER", "")), {}
    for key in keys:
        rubric = re.search(f"^{re.escape(json.dumps(key))}: (.*)", system, re.MULTILINE)[1]
        shared = said & words(sections.get("EXPECTED ANSWER", rubric))
        ratings[key] = {
            "reasoning": f"{len(shared)} shared words",
            "score": min(5, 1 + 2 * len(shared)),
        }
    return json.dumps(ratings)


def answer(prompt, question):
    """The line of the prompt that is most like the question."""
    return max(prompt.splitlines(), key=lambda line: len(words(line) & words(question)))


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, last = request["messages"][0]["content"], request["messages"][-1]["content"]
        if "response_format" in request:
            text = rate(
                system, last, request["response_format"]["json_schema"]["schema"]["required"]
            )
        else:
            text = answer(system, last)
        message = {"role": "assistant", "content": text}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    judge = {
        "AGENT_MONITOR_JUDGE__BASE_URL": f"http://127.0.0.1:{server.server_port}/v1",
        "AGENT_MONITOR_JUDGE__MODEL": "stand-in",
    }
    sys.exit(subprocess.call(sys.argv[1:], env=os.environ | judge))
