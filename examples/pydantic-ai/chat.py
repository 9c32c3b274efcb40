"""Answers each line of its input. A line of + or - rates the last answer."""

import asyncio
import sys
import uuid

from shop import answer, spanwheel


async def main() -> None:
    conversation_id = None
    while line := (await asyncio.to_thread(sys.stdin.readline)).strip():
        if conversation_id and line in ("+", "-"):
            await spanwheel.feedback_async(conversation_id=conversation_id, score=line == "+")
        else:
            conversation_id = str(uuid.uuid4())
            print(await answer(line, conversation_id=conversation_id), flush=True)


asyncio.run(main())
