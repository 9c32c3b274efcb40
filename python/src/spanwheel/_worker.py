"""Takes rollouts from the service and runs them, one at a time."""

import threading
import time
from collections.abc import Collection
from concurrent.futures import Future, wait
from dataclasses import asdict
from typing import TypedDict, cast
from urllib.parse import urlsplit

from ._faults import is_infrastructure
from ._lease import Ending, Lease, abandonment
from ._marking import Run, mark_process
from ._release import release_in
from ._rollout import AgentFunction, Answer, Message, Rollout
from ._runner import Runner
from ._service import Json, Service, ServiceError, Trouble, log
from ._weights import serves_weights

# Also how long an idle worker takes to notice `stop`.
CLAIM_WAIT = 2.0
CLAIM_TIMEOUT = 20.0
LISTING_TIMEOUT = 10.0
RETRY_PAUSE = 2.0
# Without a rest, a model that is down for a moment would use up a rollout's attempts.
REST_AFTER_FAULT = 5.0
WATCH_INTERVAL = 0.1
# How long a cancelled function gets to unwind, before its thread is left to it.
GRACE = 1.0
# Fits the service's limit on a request even if every character is escaped.
MAX_OUTPUT_LENGTH = 150_000
MAX_ERROR_LENGTH = 2000


class _Task(TypedDict):
    id: str
    input: str
    history: list[Message]


class _Claimed(TypedDict):
    id: str
    task: _Task
    seed: int
    timeout_ms: int
    lease: str
    lease_ms: int


def _origin_of(url: str) -> str:
    parts = urlsplit(url.lower())
    return f"{parts.scheme}://{parts.netloc}"


def _failure(error: str) -> Ending:
    return Ending("report", {"output": None, "outcome": "failed", "error": error[:MAX_ERROR_LENGTH]})


def _ending_of(result: Future[object], rollout: Rollout) -> Ending:
    if (error := result.exception()) is not None:
        described = f"{type(error).__name__}: {error}"
        if is_infrastructure(error):
            return abandonment(described, retry=True)
        log.warning("spanwheel: the agent failed on %s", rollout.task_id, exc_info=error)
        return _failure(described)
    value = result.result()
    answer = Answer(value) if isinstance(value, str) else value
    if not isinstance(answer, Answer) or not isinstance(answer.output, str):
        return abandonment(f"the worker's function gave {type(value).__name__}, not text", retry=False)
    try:
        return Ending("report", {**asdict(answer), "output": answer.output[:MAX_OUTPUT_LENGTH]})
    except (TypeError, RecursionError) as error:
        return abandonment(f"its tool calls are not plain data: {error}", retry=False)


class Worker:
    def __init__(
        self,
        service: Service,
        function: AgentFunction,
        model_origins: Collection[str],
        lease_seconds: float,
        stop: threading.Event,
    ) -> None:
        self._service = service
        self._function = function
        self._origins = set(map(_origin_of, model_origins))
        self._lease_seconds = lease_seconds
        self._stop = stop
        self._runner = Runner(function)

    def work(self) -> None:
        mark_process(self._service.agent)
        log.info("spanwheel: taking rollouts for %s; every span of this process is a rollout's", self._service.agent)
        trouble = Trouble("waiting for rollouts")
        try:
            while not self._stop.is_set():
                try:
                    claimed = self._claim()
                except ServiceError as error:
                    trouble.note(error)
                    self._stop.wait(RETRY_PAUSE)
                    continue
                trouble.clear()
                if claimed:
                    self._take(claimed)
        finally:
            self._runner.close()

    def _claim(self) -> _Claimed | None:
        body = {"wait_ms": round(CLAIM_WAIT * 1000), "lease_ms": round(self._lease_seconds * 1000)}
        answer = self._service.call(self._service.agent_path("rollouts/claim"), body, timeout=CLAIM_TIMEOUT)
        if "rollout" not in answer:
            raise ServiceError("the answer is not Spanwheel's")
        return cast(_Claimed | None, answer["rollout"])

    def _take(self, claimed: _Claimed) -> None:
        task = claimed["task"]
        rollout = Rollout(task["id"], task["input"], task["history"], release_in(claimed), claimed["seed"])
        with Lease(self._service, claimed["id"], claimed["lease"], claimed["lease_ms"] / 1000) as lease:
            try:
                ending = self._objection_to(rollout) or self._run(rollout, lease, claimed["timeout_ms"] / 1000)
            except (KeyboardInterrupt, SystemExit):
                self._stop.set()
                lease.deliver(abandonment("the worker was stopped", retry=True), self._stop)
                raise
            if lease.is_lost:
                log.warning("spanwheel: stopped %s: the lease was lost", lease.rollout_id)
                return
            lease.deliver(ending, self._stop)
        if ending.route == "abandon":
            log.warning("spanwheel: gave %s back: %s", lease.rollout_id, ending.body["reason"])
            if ending.body["retry"]:
                self._stop.wait(REST_AFTER_FAULT)

    def _objection_to(self, rollout: Rollout) -> Ending | None:
        # Whoever may propose a release could otherwise have the agent send its model key anywhere.
        url = rollout.release.model and rollout.release.model.base_url
        if url and _origin_of(url) not in self._origins:
            return abandonment(f"{url} is at no origin in the worker's model_origins", retry=False)
        if rollout.release.model and serves_weights(rollout.release.model, LISTING_TIMEOUT) is False:
            return abandonment(f"{url} does not serve the candidate's weights", retry=False)
        return None

    def _run(self, rollout: Rollout, lease: Lease, limit: float) -> Ending:
        if self._stop.is_set():
            return abandonment("the worker was stopped", retry=True)
        run, started_at = Run(rollout), time.monotonic()
        result = self._runner.start(run)
        ending = abandonment("the worker was stopped", retry=True)
        try:
            while not (lease.is_lost or self._stop.is_set()):
                if wait([result], WATCH_INTERVAL).done:
                    ending = _ending_of(result, rollout)
                    break
                if time.monotonic() - started_at > limit:
                    ending = _failure(f"it ran past the time limit of {limit:g} s")
                    break
        finally:
            duration = time.monotonic() - started_at
            has_ended = self._halt(rollout, result)
            error = ending.body.get("error") or ending.body.get("reason")
            run.end(str(error) if error else None)
        if ending.route == "abandon":
            return ending
        observed: Json = {"duration_ms": duration * 1000}
        # A function that is still running has not ended its spans, so its turn is not whole.
        if run.is_recorded and has_ended and ending.body.get("tool_calls") is None:
            observed["run_id"] = run.id
        return Ending("report", {**ending.body, **observed})

    def _halt(self, rollout: Rollout, result: Future[object]) -> bool:
        """Stops the function if it is still running. False if it will not stop."""
        rollout.stopped.set()
        self._runner.cancel()
        if wait([result], GRACE).done:
            return True
        log.warning("spanwheel: the run of %s cannot be stopped, and goes on in its thread", rollout.task_id)
        self._runner.close()
        self._runner = Runner(self._function)
        return False
