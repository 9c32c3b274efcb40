"""Whether an endpoint serves a release's weights, which it shows by listing their digest among its models' names."""

from ._release import Model
from ._service import Json, Service, ServiceError


def _names_of(entry: Json) -> list[object]:
    aliases = entry.get("aliases")
    return [entry.get("id"), *(aliases if isinstance(aliases, list) else [])]


def serves_weights(model: Model, timeout: float) -> bool | None:
    """None if the model names no weights, or its endpoint is down or wants a key."""
    if not (model.base_url and model.weights_digest):
        return None
    try:
        data = Service(model.base_url, agent="", key=None).call("/models", timeout=timeout).get("data")
    except ServiceError as error:
        return False if error.status == 404 else None
    entries = [entry for entry in data if isinstance(entry, dict)] if isinstance(data, list) else []
    named = next((entry for entry in entries if model.name in _names_of(entry)), {})
    # llama.cpp lists a model's further names as its aliases, and vLLM as models with the same root.
    same = [entry for entry in entries if entry is named or (entry.get("root") and entry["root"] == named.get("root"))]
    return any(model.weights_digest in _names_of(entry) for entry in same)
