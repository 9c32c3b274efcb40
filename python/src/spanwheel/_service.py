"""Requests to the service, each bounded as a whole."""

import json
import logging
import queue
import threading
import urllib.parse
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from http.client import HTTPException

log = logging.getLogger("spanwheel")

# A claim can hold a long prompt twice, and a long conversation.
MAX_ANSWER_BYTES = 16 * 2**20

Json = dict[str, object]


class ServiceError(Exception):
    """`status` is 0 when no answer of Spanwheel's came."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        return self.status in (0, 408, 429) or self.status >= 500


class _EveryStatus(urllib.request.HTTPErrorProcessor):
    """Hands back every answer as it is, so that no redirect is followed with the key."""

    def http_response(self, request: urllib.request.Request, response: object) -> object:
        return response

    https_response = http_response


def _parsed(body: bytes) -> Json | None:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


@dataclass(frozen=True)
class Service:
    endpoint: str
    agent: str
    key: str | None = field(repr=False)

    def __post_init__(self) -> None:
        if urllib.parse.urlsplit(self.endpoint).scheme not in ("http", "https"):
            raise ValueError("the endpoint must start with http:// or https://")
        # Checked here because http.client's own complaint would quote the key.
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise ValueError("the key holds characters that no key has")

    def agent_path(self, rest: str) -> str:
        return f"/v1/agents/{urllib.parse.quote(self.agent, safe='')}/{rest}"

    def call(self, path: str, body: Mapping[str, object] | None = None, *, timeout: float) -> Json:
        """GETs, or POSTs `body`. Raises only ServiceError."""
        headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
        data = None
        if body is not None:
            headers["content-type"] = "application/json"
            try:
                data = json.dumps(body, allow_nan=False, default=str).encode()
            except (TypeError, ValueError) as error:
                raise ServiceError(f"it cannot be sent as JSON: {error}", 400) from None
        request = urllib.request.Request(self.endpoint.rstrip("/") + path, data, headers)

        # A socket's timeout covers neither the name lookup nor an answer that trickles in.
        results: queue.SimpleQueue[Json | ServiceError] = queue.SimpleQueue()
        try:
            threading.Thread(target=lambda: results.put(_exchange(request, timeout + 1)), daemon=True).start()
            result = results.get(timeout=timeout)
        except queue.Empty:
            raise ServiceError("the service did not answer in time") from None
        except RuntimeError as error:
            raise ServiceError(str(error)) from None
        if isinstance(result, ServiceError):
            raise result
        return result


def _exchange(request: urllib.request.Request, timeout: float) -> Json | ServiceError:
    try:
        with urllib.request.build_opener(_EveryStatus).open(request, timeout=timeout) as response:
            status, answer = response.status, _parsed(response.read(MAX_ANSWER_BYTES))
    except (OSError, HTTPException, ValueError) as error:
        return ServiceError(f"the service cannot be reached: {getattr(error, 'reason', error)}")
    if status >= 300:
        return ServiceError(f"the service answered {status} {(answer or {}).get('message', '')}".strip(), status)
    return ServiceError("the answer is not Spanwheel's") if answer is None else answer


class Trouble:
    """Logs a lasting fault once, and again only after it has changed or passed."""

    def __init__(self, consequence: str) -> None:
        self._consequence = consequence
        self._last: str | None = None

    def note(self, error: Exception) -> None:
        if str(error) != self._last:
            log.warning("spanwheel: %s: %s", self._consequence, error)
        self._last = str(error)

    def clear(self) -> None:
        self._last = None
