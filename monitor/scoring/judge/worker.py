"""Makes the calls that the dispatcher books, and eases off while the judge is failing."""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial

from cachetools import TTLCache

from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.exporters.prometheus import judge as metrics
from monitor.logs import should_log
from monitor.results.recording import Recorder
from monitor.scoring.judge.calls import JudgeCall
from monitor.scoring.judge.dispatcher import Dispatcher
from monitor.scoring.judge.sampler import JudgeSampler
from scorers.endpoint import PERMANENT, TRANSIENT, CircuitBreaker, EndpointError
from scorers.judge.chat import Completion

log = logging.getLogger(__name__)

GATHER_SECONDS = 0.02
"""Between visits to the store, so that calls which end together share a transaction."""
BUSY_SECONDS = 0.5
IDLE_SECONDS = 10
"""How soon an idle replica takes over what another has left in the queue."""
GRACE_SECONDS = 2
"""Given to the calls in flight at shutdown. The others are made again after the next start."""
OUTAGE_ROUNDS = 3
"""After so many rounds of failures and no success, one call at a time probes the judge."""
MAX_PROBE_GAP_SECONDS = 30
SIT_OUT_SECONDS = 5
REMEMBERED_JOBS, REMEMBERED_SECONDS = 4096, 3600


class JudgeWorker:
    def __init__(self, config: Config, recorder: Recorder) -> None:
        self.sampler = JudgeSampler(config)
        judge = config.judge.build(recorder.privacy.redactor)
        assert judge is not None, "the config refuses a judge dimension without a judge"
        self._judge, self._concurrency = judge, config.judge.concurrency
        self._dispatcher = Dispatcher(config, recorder, self.sampler, judge)
        self._in_flight: dict[JudgeCall, asyncio.Task[None]] = {}
        self._ended: list[JudgeCall] = []
        self._wake = asyncio.Event()
        self._is_held_back = False
        self._breaker = CircuitBreaker()
        self._failed_rounds, self._round_ended = 0, 0.0
        self._forbidden: TTLCache[tuple[str, str], bool]
        self._forbidden = TTLCache(REMEMBERED_JOBS, REMEMBERED_SECONDS)
        for reason in PERMANENT:
            metrics.PAUSED.labels(reason).set_function(partial(self._is_paused_for, reason))

    async def run(self) -> None:
        """Until it is cancelled."""
        loop = asyncio.get_running_loop()

        def wake_for_new_work() -> None:
            if not self._is_held_back and self._slots():
                with suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(self._wake.set)

        self.sampler.on_queued = wake_for_new_work
        dispatching = None
        try:
            while True:
                self._wake.clear()
                dispatching = asyncio.create_task(self._dispatch(self._slots()))
                is_busy = await asyncio.shield(dispatching)
                await asyncio.sleep(GATHER_SECONDS)
                with suppress(TimeoutError):
                    async with asyncio.timeout(BUSY_SECONDS if is_busy else IDLE_SECONDS):
                        await self._wake.wait()
        finally:
            if dispatching is not None:
                await dispatching
            await self._wind_down()

    async def _dispatch(self, slots: int) -> bool:
        """Returns whether there is, or may soon be, more to do."""
        ended = self._ended.copy()
        try:
            if ended:
                await asyncio.to_thread(self._dispatcher.record_outcomes, ended)
                del self._ended[: len(ended)]
            held = [*self._in_flight, *self._ended]
            booking = await asyncio.to_thread(self._dispatcher.book, held, slots)
        except UnavailableError:  # the pipeline reports it; verdicts wait here
            await asyncio.sleep(BUSY_SECONDS)
            return True
        self._is_held_back = booking.is_held_back
        for call in booking.calls:
            self._in_flight[call] = asyncio.create_task(self._make(call))
        return bool(booking.queued or not self._slots())

    async def _wind_down(self) -> None:
        if self._in_flight:
            _, unfinished = await asyncio.wait(self._in_flight.values(), timeout=GRACE_SECONDS)
            for task in unfinished:
                task.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)
        await self._judge.aclose()
        if self._ended:
            with suppress(UnavailableError):  # their leases run out
                await asyncio.to_thread(self._dispatcher.record_outcomes, self._ended)

    def _slots(self) -> int:
        if self._breaker.seconds_left:
            return 0
        is_probing = self._breaker.is_permanent or self._failed_rounds >= OUTAGE_ROUNDS
        return max((1 if is_probing else self._concurrency) - len(self._in_flight), 0)

    async def _make(self, call: JudgeCall) -> None:
        started, is_probe = time.monotonic(), self._breaker.is_permanent
        try:
            call.reply = await self._complete(call)
        except Exception as error:
            if not isinstance(error, EndpointError):
                log.exception("a call to the judge raised")
                error = EndpointError("bad_reply", f"the call raised {type(error).__name__}")
            call.error = error
            self._after_failure(call, error, started)
            if is_probe and error.kind in PERMANENT:
                call.sits_out_seconds = self._breaker.seconds_left + SIT_OUT_SECONDS
        else:
            self._failed_rounds = 0
            self._breaker.record_success()
            metrics.TOKENS.labels("input").inc(call.reply.input_tokens or 0)
            metrics.TOKENS.labels("output").inc(call.reply.output_tokens or 0)
        finally:
            metrics.CALL_SECONDS.observe(time.monotonic() - started)
            del self._in_flight[call]
            self._ended.append(call)
            self._wake.set()

    async def _complete(self, call: JudgeCall) -> Completion:
        """After a 403, the job's next booked call finds out why, so that the budget counts it."""
        assert call.request.prompt is not None
        if self._forbidden.pop((call.job.agent, call.job.key), False):
            cause, call.control_reply = await self._judge.endpoint.explain_refusal()
            raise cause
        return await self._judge.endpoint.complete(call.request.prompt)

    def _after_failure(self, call: JudgeCall, error: EndpointError, started: float) -> None:
        metrics.CALLS.labels(call.job.lane, error.kind).inc()
        if error.kind == "forbidden":
            self._forbidden[call.job.agent, call.job.key] = True
            return
        if should_log(f"judge {error.kind}"):
            log.warning("%s", error)
        gap = 0.0
        if error.kind not in TRANSIENT:
            self._failed_rounds = 0
        elif started >= self._round_ended:  # calls that fail together are one piece of evidence
            self._failed_rounds, self._round_ended = self._failed_rounds + 1, time.monotonic()
            gap = min(0.1 * 1.5 ** min(self._failed_rounds, 20), MAX_PROBE_GAP_SECONDS)
        self._breaker.record_failure(error, at_least=gap)
        if error.kind not in (*TRANSIENT, *PERMANENT):  # the judge is there, and took the key
            self._breaker.record_success()

    def _is_paused_for(self, reason: str) -> bool:
        cause = self._breaker.cause
        return cause is not None and cause.kind == reason
