"""Turns the service's examples into tokens."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

Json = dict[str, object]
NOT_LEARNED = -100


@dataclass
class Examples:
    demonstrations: list[dict[str, list[int]]] = field(default_factory=list)
    preferences: list[dict[str, str]] = field(default_factory=list)
    left_out: int = 0


class Writer:
    """Writes one example's messages as the server will send them to the model."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, tools: list[Json]) -> None:
        self.tokenizer, self.tools = tokenizer, tools or None

    def text(self, messages: list[Json], *, is_open: bool) -> str:
        options = {"tools": self.tools, "add_generation_prompt": is_open, "enable_thinking": False}
        return str(self.tokenizer.apply_chat_template(messages, tokenize=False, **options))

    def step(self, before: list[Json], message: Json) -> tuple[str, str]:
        """The prompt that the model gets, and what it should write."""
        prompt, whole = self.text(before, is_open=True), self.text([*before, message], is_open=False)
        shared = next((at for at, (a, b) in enumerate(zip(prompt, whole, strict=False)) if a != b), len(prompt))
        return prompt, whole[shared:].removesuffix("\n")

    def tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def rows(self, messages: list[Json]) -> Iterator[dict[str, list[int]]]:
        """One row for all steps, unless the template writes an earlier step otherwise once more follows."""
        ids: list[int] = []
        labels: list[int] = []
        for at, message in enumerate(messages):
            if not message.get("weight"):
                continue
            prompt, reply = map(self.tokens, self.step(messages[:at], message))
            if prompt[: len(ids)] != ids:
                yield {"input_ids": ids, "labels": labels}
                labels = []
            ids, labels = prompt + reply, labels + [NOT_LEARNED] * (len(prompt) - len(labels)) + reply
        yield {"input_ids": ids, "labels": labels}


def add_example(examples: Examples, writer: Writer, messages: list[Json], rejected: Json | None, most: int) -> bool:
    """False for a long one, since cutting it would remove its answer."""
    if rejected is None:
        rows = list(writer.rows(messages))
        fits = all(len(row["input_ids"]) <= most for row in rows)
        examples.demonstrations += rows if fits else []
        return fits
    (prompt, better), (_, worse) = (writer.step(messages[:-1], reply) for reply in (messages[-1], rejected))
    fits = all(len(writer.tokens(prompt + reply)) <= most for reply in (better, worse))
    # TRL has the tokenizer add its own opening, which the template has written too.
    opening = writer.tokenizer.decode(writer.tokenizer.encode(""))
    examples.preferences += (
        [{"prompt": prompt.removeprefix(opening), "chosen": better, "rejected": worse}] if fits else []
    )
    return fits


def read_examples(path: Path, tokenizer: PreTrainedTokenizerBase, max_length: int) -> Examples:
    examples = Examples()
    with path.open(encoding="utf-8") as lines:
        for example in map(json.loads, lines):
            writer = Writer(tokenizer, example["tools"])
            try:
                is_added = add_example(examples, writer, example["messages"], example["rejected"], max_length)
            except TemplateError:
                # Llama 3's template, for one, refuses parallel calls.
                is_added = False
            examples.left_out += not is_added
    return examples
