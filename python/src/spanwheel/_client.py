"""The package's front door."""

import asyncio
import os
import threading
from collections.abc import Collection
from typing import TYPE_CHECKING, Literal, TypedDict

from ._feedback import send_feedback
from ._marking import current_run
from ._release import Release
from ._release_reader import ReleaseReader
from ._rollout import AgentFunction
from ._service import Service
from ._worker import Worker

if TYPE_CHECKING:
    from typing_extensions import Unpack


class FeedbackFields(TypedDict, total=False):
    trajectory_id: str
    trace_id: str
    run_id: str
    conversation_id: str
    score: float | bool | None
    correction: str | None
    comment: str | None
    source: Literal["user", "verification", "outcome"]
    name: str
    given_at: str
    idempotency_id: str


class Spanwheel:
    """One agent's connection to the service. Make it once; it is safe to share between threads.

    `endpoint` and `key` default to SPANWHEEL_ENDPOINT and SPANWHEEL_KEY. `timeout` is the most seconds that `release`
    or `feedback` takes, and `max_age` how long a release, or a failure to get one, stands.
    """

    def __init__(
        self,
        agent: str,
        *,
        endpoint: str | None = None,
        key: str | None = None,
        timeout: float = 2.0,
        max_age: float = 15.0,
    ) -> None:
        endpoint = endpoint or os.environ.get("SPANWHEEL_ENDPOINT") or "http://127.0.0.1:4318"
        key = key or os.environ.get("SPANWHEEL_KEY")
        self._service = Service(endpoint, agent, key and key.strip())
        self._timeout = timeout
        self._releases = ReleaseReader(self._service, timeout, max_age)

    def release(self) -> Release:
        """The release to use for this turn: the active one, or in a rollout the one that is being measured.

        It never raises. While the service fails it gives the last good answer, also that of an earlier process.
        """
        run = current_run()
        return run.rollout.release if run else self._releases.current()

    async def release_async(self) -> Release:
        """`release`, without blocking the event loop."""
        return await asyncio.to_thread(self.release)

    def feedback(self, **fields: "Unpack[FeedbackFields]") -> bool:
        """Scores or corrects the turn that one id names. It never raises: False means that it was not delivered."""
        return send_feedback(self._service, dict(fields), self._timeout)

    async def feedback_async(self, **fields: "Unpack[FeedbackFields]") -> bool:
        """`feedback`, without blocking the event loop."""
        return await asyncio.to_thread(self.feedback, **fields)

    def work(
        self,
        function: AgentFunction,
        *,
        model_origins: Collection[str] = (),
        lease_seconds: float = 60.0,
        stop: threading.Event | None = None,
    ) -> None:
        """Runs `function` on each of the agent's rollouts, until `stop` is set or Ctrl-C.

        From this call on, every span of the process is a rollout's, so give a worker a process of its own.
        A candidate's model with a `base_url` is run only if that is at one of `model_origins`.
        """
        Worker(self._service, function, model_origins, lease_seconds, stop or threading.Event()).work()
