"""What a worker's function gets, and what it gives back."""

import threading
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from ._release import Release


class _Function(TypedDict):
    name: str
    arguments: str


class _RequestedCall(TypedDict):
    id: str
    type: Literal["function"]
    function: _Function


class _Said(TypedDict):
    role: Literal["user", "assistant", "tool"]
    content: str | None


class Message(_Said, total=False):
    """An earlier message, in the OpenAI chat format."""

    tool_calls: list[_RequestedCall]
    tool_call_id: str


@dataclass(frozen=True)
class Rollout:
    """One task, and the prompt and model that are being measured on it."""

    task_id: str
    input: str
    history: list[Message]
    release: Release
    seed: int
    stopped: threading.Event = field(default_factory=threading.Event)
    """Set once the run no longer counts. A synchronous function cannot be cancelled, so it should look here."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    outcome: Literal["ok", "failed", "unknown"]
    arguments: object = None
    result: object = None
    error: str | None = None


@dataclass(frozen=True)
class Answer:
    """An answer with more than its text."""

    output: str
    verified: float | None = None
    """Your own check of the result, from 0 to 1."""
    tool_calls: Sequence[ToolCall] | None = None
    """For an agent whose spans do not show them. The recorded turn is then not consulted."""
    model: str | None = None
    """The model that ran, where no recorded turn says so."""


AgentFunction = Callable[[Rollout], str | Answer | Awaitable[str | Answer]]
