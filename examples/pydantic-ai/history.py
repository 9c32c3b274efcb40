"""A task's history comes in the OpenAI chat format, and Pydantic AI has its own."""

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from spanwheel import Message


def to_messages(history: list[Message]) -> list[ModelMessage]:
    messages: list[ModelMessage] = []
    tool_of: dict[str, str] = {}
    for message in history:
        text = message["content"] or ""
        if message["role"] == "user":
            messages.append(ModelRequest([UserPromptPart(text)]))
        elif message["role"] == "tool":
            call_id = message["tool_call_id"]
            messages.append(ModelRequest([ToolReturnPart(tool_of[call_id], text, call_id)]))
        else:
            calls = [
                ToolCallPart(call["function"]["name"], call["function"]["arguments"], call["id"])
                for call in message.get("tool_calls", [])
            ]
            tool_of.update({call.tool_call_id: call.tool_name for call in calls})
            messages.append(ModelResponse([TextPart(text), *calls] if text else calls))
    return messages
