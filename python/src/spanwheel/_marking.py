"""Marks the spans of a worker's process as rollouts, and gathers those of one run in one trace.

A span processor would miss a framework's private tracer provider, and a context variable would miss plain threads.
So the SDK's own classes are wrapped, for the rest of the process's life.
"""

import functools
import os
import threading
import uuid
from collections.abc import Callable
from contextvars import ContextVar
from typing import Concatenate, ParamSpec, cast

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import Span, SpanProcessor, Tracer, TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from ._rollout import Rollout

KIND = "spanwheel.kind"
AGENT = "spanwheel.agent"
FLUSH_MS = 10_000

Rest = ParamSpec("Rest")

_own_run: ContextVar["Run | None"] = ContextVar("spanwheel_run", default=None)
_running: set["Run"] = set()
_marks: dict[str, str] = {}


class Run:
    """One attempt at a rollout, and the span around it. That opens with the agent's first span, if there is one."""

    def __init__(self, rollout: Rollout) -> None:
        self.id = f"run_{uuid.uuid4().hex}"
        self.rollout = rollout
        self.is_recorded = False
        self._lock = threading.RLock()
        self._frame: tuple[TracerProvider, trace.Span] | None = None
        self._processors: list[SpanProcessor] = []

    def enter(self) -> None:
        _own_run.set(self)
        _running.add(self)

    def leave(self) -> None:
        _running.discard(self)

    def frame_for(self, tracer: Tracer) -> trace.Span:
        """The span around the run. It goes wherever `tracer` sends its own, and is always sampled."""
        with self._lock:
            provider = (
                self._frame[0] if self._frame else TracerProvider(ALWAYS_ON, tracer.resource, shutdown_on_exit=False)
            )
            if tracer.span_processor not in self._processors:
                self._processors.append(tracer.span_processor)
                provider.add_span_processor(tracer.span_processor)
            if not self._frame:
                ids = {
                    "spanwheel.run.id": self.id,
                    "spanwheel.task.id": self.rollout.task_id,
                    # Langfuse exports no span without an attribute of these conventions.
                    "gen_ai.agent.name": _marks[AGENT],
                }
                own = cast(Tracer, provider.get_tracer("spanwheel"))
                self._frame = provider, _start_unframed(own, "rollout", Context(), attributes={**_marks, **ids})
            return self._frame[1]

    def end(self, error: str | None) -> None:
        """Sends the run's spans, since the service waits for them before it scores the run."""
        if not self._frame:
            return
        provider, span = self._frame
        if error:
            span.set_status(trace.StatusCode.ERROR, error)
        span.end()
        provider.force_flush(FLUSH_MS)


def current_run() -> Run | None:
    """A thread that was given no context belongs to the run under way, unless an earlier one has yet to stop."""
    running = tuple(_running)
    return _own_run.get() or (running[0] if len(running) == 1 else None)


_start_unframed = Tracer.start_span


def _framing(
    start: Callable[Concatenate[Tracer, str, Context | None, Rest], trace.Span],
) -> Callable[..., trace.Span]:
    @functools.wraps(start)
    def start_span(
        self: Tracer, name: str, context: Context | None = None, *args: Rest.args, **kwargs: Rest.kwargs
    ) -> trace.Span:
        run = current_run()
        if not run or trace.get_current_span(context).get_span_context().is_valid:
            return start(self, name, context, *args, **kwargs)
        span = start(self, name, trace.set_span_in_context(run.frame_for(self), context), *args, **kwargs)
        if span.get_span_context().trace_flags.sampled:
            run.is_recorded = True
        return span

    return start_span


def _marking(method: Callable[Concatenate[Span, Rest], None]) -> Callable[Concatenate[Span, Rest], None]:
    @functools.wraps(method)
    def marked(self: Span, /, *args: Rest.args, **kwargs: Rest.kwargs) -> None:
        if self.is_recording():
            self.set_attributes(_marks)
        method(self, *args, **kwargs)

    return marked


def mark_process(agent: str) -> None:
    is_wrapped = bool(_marks)
    _marks.update({KIND: "rollout", AGENT: agent})
    if is_wrapped:
        return
    Tracer.start_span = _framing(Tracer.start_span)  # type: ignore[method-assign,arg-type]
    Span.start = _marking(Span.start)  # type: ignore[method-assign,assignment]
    # Again at the end, because the mark may have been overwritten, or pushed out by too many attributes.
    Span.end = _marking(Span.end)  # type: ignore[method-assign,assignment]
    # For the programs that the agent starts.
    inherited = os.environ.get("OTEL_RESOURCE_ATTRIBUTES")
    os.environ["OTEL_RESOURCE_ATTRIBUTES"] = ",".join(filter(None, [inherited, f"{KIND}=rollout"]))
