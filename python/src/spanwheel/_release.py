"""What a release changes in an agent, and how its digest is checked."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Literal, TypeVar

from ._service import ServiceError


@dataclass(frozen=True)
class Prompt:
    text: str
    mode: Literal["append", "replace"]


@dataclass(frozen=True)
class Model:
    """One of your own provider's models, or with `base_url` an endpoint's, whose provider is `spanwheel`."""

    name: str
    provider: str = "spanwheel"
    base_url: str | None = None
    api: str | None = None
    context_window: int | None = None
    max_tokens: int | None = None
    weights_digest: str | None = None


@dataclass(frozen=True)
class Release:
    """The prompt and model to use. What is None stays the agent's own, and without a release all is None."""

    id: str | None = None
    digest: str | None = None
    prompt: Prompt | None = None
    model: Model | None = None

    def system_prompt(self, own: str) -> str:
        """The system prompt to send in place of `own`. Its marker shows the service which release a turn ran."""
        if not self.prompt:
            return own
        # Not the service's `prompt_block`, which the digest does not cover.
        block = f"<!-- spanwheel:release {self.digest} -->\n{self.prompt.text}\n<!-- /spanwheel:release -->"
        return block if self.prompt.mode == "replace" else f"{own}\n\n{block}"


Part = TypeVar("Part", Prompt, Model)


def _part(kind: type[Part], value: object) -> Part | None:
    if not isinstance(value, dict):
        return None
    # A later service may send more fields.
    return kind(**{field.name: value[field.name] for field in fields(kind) if field.name in value})


def release_in(content: Mapping[str, object], release_id: str | None = None) -> Release:
    return Release(release_id, str(content["digest"]), _part(Prompt, content["prompt"]), _part(Model, content["model"]))


def _digest_of(served: Mapping[str, object]) -> str:
    content = {name: served[name] for name in ("agent", "lessons_digest", "model", "prompt")}
    text = json.dumps(content, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    # JavaScript writes half a surrogate pair as this same escape.
    return "v1:" + hashlib.sha256(f"spanwheel release v1\n{text}".encode(errors="backslashreplace")).hexdigest()


def checked_release(answer: Mapping[str, object], agent: str) -> Release:
    """The release in an answer of the service. Raises ServiceError unless it is whole and this agent's."""
    try:
        served = answer["release"]
        if served is None:
            return Release()
        if not isinstance(served, dict):
            raise TypeError
        if _digest_of(served) != served["digest"]:
            raise ServiceError("the release does not match its digest")
        if served["agent"] != agent:
            raise ServiceError("the release is another agent's")
        return release_in(served, served["id"])
    except (KeyError, TypeError):
        raise ServiceError("the answer is not a release") from None
