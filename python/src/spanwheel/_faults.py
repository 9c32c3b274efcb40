"""Tells the agent's own faults from everyone else's."""


class InfrastructureError(Exception):
    """Raise this in a rollout for a fault that is not the agent's. The rollout is tried again instead of scoring 0."""


# By name, since none of these libraries need be installed: OpenAI and Anthropic, httpx, requests, aiohttp, urllib.
_UNREACHABLE = {"APIConnectionError", "TransportError", "ConnectionError", "ClientConnectionError", "gaierror"}
# A refused key, an empty account, a timeout and a rate limit. A 400, such as for an overlong context, is the agent's.
_REFUSALS = {401, 402, 403, 408, 429}


def _says_so(error: BaseException) -> bool:
    if isinstance(error, InfrastructureError) or any(kind.__name__ in _UNREACHABLE for kind in type(error).__mro__):
        return True
    status = getattr(error, "status_code", None) or getattr(getattr(error, "response", None), "status_code", None)
    return isinstance(status, int) and (status in _REFUSALS or status >= 500)


def is_infrastructure(error: BaseException) -> bool:
    """Frameworks wrap what their clients raise, so causes and the members of a group count too."""
    errors = [error]
    for one in errors:
        members = getattr(one, "exceptions", None)
        inner = [one.__cause__, getattr(one, "reason", None), *(members if isinstance(members, tuple) else ())]
        errors += [other for other in inner if isinstance(other, BaseException) and other not in errors]
    return any(map(_says_so, errors))
