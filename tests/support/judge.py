"""A scriptable OpenAI-compatible endpoint on loopback, in place of a paid model."""

import asyncio
import json
import threading
import time
from dataclasses import dataclass, field


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def prompt(self):
        return "\n".join(str(message["content"]) for message in self.body["messages"])

    @property
    def keys(self):
        """The ratings that the request's schema asks for."""
        return self.body["response_format"]["json_schema"]["schema"]["required"]


@dataclass
class Answer:
    """`body` is bytes or a JSON value. It waits for `delay`, and for `drip` before each byte."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    drip: float = 0
    hang_up: bool = False


def completion(content, finish_reason="stop", usage=(100, 20), **options):
    """`content` is the text of the assistant's message, or the whole message as a dict."""
    message = content if isinstance(content, dict) else {"role": "assistant", "content": content}
    body = {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Answer(body, **options)


def verdict(call, score=5, reasoning="Meets the criteria.", **options):
    """`score` is one rating for every key, or a dict of them by key."""
    scores = score if isinstance(score, dict) else dict.fromkeys(call.keys, score)
    ratings = {key: {"reasoning": reasoning, "score": value} for key, value in scores.items()}
    return completion(json.dumps(ratings), **options)


def failure(status, headers=None, **error):
    return Answer({"error": {"message": "It failed."} | error}, status, headers or {})


class FakeJudge:
    """`with FakeJudge(script) as judge`: `script(call)` gives an Answer, and may be replaced."""

    def __init__(self, script=verdict, host="127.0.0.1"):
        self.script, self.calls, self._host = script, [], host
        self.in_flight = self.most_in_flight = 0

    def __enter__(self):
        started = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(started)))
        self._thread.start()
        started.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def config(self, **settings):
        """A `judge` section that judges everything."""
        budget = {"rate": 1, "max_calls_per_hour": 1_000_000}
        return {"base_url": self.url, "model": "test-model"} | budget | settings

    async def _serve(self, started):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connection, self._host, 0, backlog=1024)
        self.url = f"http://{self._host}:{server.sockets[0].getsockname()[1]}/v1"
        started.set()
        await self._stop.wait()
        server.close()

    async def _connection(self, reader, writer):
        try:
            while await self._exchange(reader, writer):
                pass
        except (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            pass
        finally:
            writer.close()

    async def _exchange(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, value in (x.split(": ", 1) for x in lines)}
        body = await reader.readexactly(int(headers.get("content-length", 0)))
        call = Call(first.split()[1], headers, json.loads(body or b"{}"), time.time())
        self.calls.append(call)
        answer = self.script(call)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(answer.delay)
        finally:
            self.in_flight -= 1
        if answer.hang_up:
            return False
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        sent = {"Content-Type": "application/json", "Content-Length": len(body)} | answer.headers
        head = "".join(f"{name}: {value}\r\n" for name, value in sent.items())
        writer.write(f"HTTP/1.1 {answer.status} X\r\n{head}\r\n".encode())
        for piece in [bytes([byte]) for byte in body] if answer.drip else [body]:
            if answer.drip:
                await asyncio.sleep(answer.drip)
            writer.write(piece)
            await writer.drain()
        return True
