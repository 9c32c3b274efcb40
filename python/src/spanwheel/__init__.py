"""Apply releases, send feedback and run rollouts. Recording is left to OpenTelemetry."""

from ._client import Spanwheel
from ._faults import InfrastructureError
from ._release import Model, Prompt, Release
from ._rollout import Answer, Message, Rollout, ToolCall

__all__ = [
    "Answer",
    "InfrastructureError",
    "Message",
    "Model",
    "Prompt",
    "Release",
    "Rollout",
    "Spanwheel",
    "ToolCall",
]
