"""A support agent on Pydantic AI. Its own OpenTelemetry instrumentation records it."""

import functools
import os
from collections.abc import Sequence

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from pydantic_ai import Agent
from pydantic_ai.messages import ModelMessage
from pydantic_ai.models.openai import OpenAIChatModel

from spanwheel import Spanwheel

OWN_PROMPT = "You answer customers' questions about their orders."

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
trace.set_tracer_provider(provider)
Agent.instrument_all()

spanwheel = Spanwheel("shop")
agent = Agent(name="shop")


@agent.tool_plain
def find_order(number: str) -> dict[str, object]:
    """Look an order up by its number."""
    if not number.isdigit():
        return {"ok": False, "error": f"no order {number}"}
    return {"ok": True, "state": "shipped"}


@functools.cache
def model_named(name: str) -> OpenAIChatModel:
    return OpenAIChatModel(name)


async def answer(question: str, history: Sequence[ModelMessage] = (), conversation_id: str | None = None) -> str:
    release = await spanwheel.release_async()
    result = await agent.run(
        question,
        model=model_named(release.model.name if release.model else os.environ["OPENAI_MODEL"]),
        # Not `system_prompt`, which Pydantic AI leaves out of a run that has a history.
        instructions=release.system_prompt(OWN_PROMPT),
        message_history=history,
        conversation_id=conversation_id,
    )
    return result.output
