"""Calls the agent's function off the worker's own thread, so that a run can be given up."""

import asyncio
import contextvars
import inspect
import queue
import threading
from concurrent.futures import Future

from ._marking import Run
from ._rollout import AgentFunction, Answer


class Runner:
    """One thread and one event loop for run after run, because HTTP clients stay bound to the loop that they met."""

    def __init__(self, function: AgentFunction) -> None:
        self._function = function
        self._loop = asyncio.new_event_loop()
        self._task: asyncio.Future[str | Answer] | None = None
        self._calls: queue.SimpleQueue[tuple[Run, Future[object]] | None] = queue.SimpleQueue()
        # A daemon, so that a function that never returns cannot keep the process alive.
        threading.Thread(target=self._serve, name="spanwheel-agent", daemon=True).start()

    def start(self, run: Run) -> Future[object]:
        result: Future[object] = Future()
        self._calls.put((run, result))
        return result

    def cancel(self) -> None:
        """Cancels an asynchronous function. A synchronous one runs on."""
        if task := self._task:
            self._loop.call_soon_threadsafe(task.cancel)

    def close(self) -> None:
        self._calls.put(None)

    def _serve(self) -> None:
        # The loop is not running around a synchronous function, which may therefore run it, as `run_sync` does.
        asyncio.set_event_loop(self._loop)
        while call := self._calls.get():
            run, result = call
            try:
                result.set_result(contextvars.Context().run(self._call, run))
            except BaseException as error:
                result.set_exception(error)
        self._loop.close()

    def _call(self, run: Run) -> object:
        run.enter()
        try:
            value = self._function(run.rollout)
            if not inspect.isawaitable(value):
                return value
            self._task = task = asyncio.ensure_future(value, loop=self._loop)
            if run.rollout.stopped.is_set():
                task.cancel()
            return self._loop.run_until_complete(task)
        finally:
            self._task = None
            run.leave()
