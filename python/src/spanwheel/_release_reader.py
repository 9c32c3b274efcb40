"""Gets the active release from the service, or during an outage from its last good answer."""

import hashlib
import json
import math
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from ._release import Release, checked_release
from ._service import Json, Service, ServiceError, Trouble, log
from ._weights import serves_weights

# Path.home() raises RuntimeError for a user without a home, as in some containers.
_NO_DISK = (OSError, RuntimeError)


class ReleaseReader:
    def __init__(self, service: Service, timeout: float, max_age: float) -> None:
        self._service = service
        self._timeout = timeout
        self._max_age = max_age
        self._asking = threading.Lock()
        self._asked_at = -math.inf
        self._release: Release | None = None
        self._withheld: Release | None = None
        self._trouble = Trouble("cannot get the current release")

    def current(self) -> Release:
        called_at = time.monotonic()
        with self._asking:
            # An answer that came while this call waited for the lock counts, so that waits do not add up.
            if called_at - self._asked_at >= self._max_age:
                self._ask()
                self._check_weights()
                self._asked_at = time.monotonic()
            return self._release if self._release and self._release != self._withheld else Release()

    def _check_weights(self) -> None:
        """An endpoint that shows nothing leaves what was last seen of it standing."""
        model = self._release.model if self._release else None
        is_served = serves_weights(model, self._timeout) if model else None
        if is_served is False and self._withheld != self._release:
            log.warning("spanwheel: not applying the release: its endpoint serves other weights")
        if is_served is not None:
            self._withheld = None if is_served else self._release

    def _ask(self) -> None:
        try:
            answer = self._service.call(self._service.agent_path("release"), timeout=self._timeout)
            release = checked_release(answer, self._service.agent)
        except ServiceError as error:
            self._trouble.note(error)
            self._release = self._release or self._read_copy()
            return
        self._trouble.clear()
        if release != self._release:
            self._release = release
            self._write_copy(answer)

    def _copy(self) -> Path:
        state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
        name = hashlib.sha256(json.dumps([self._service.endpoint, self._service.agent]).encode()).hexdigest()
        return state / "spanwheel" / "releases" / f"{name[:32]}.json"

    def _read_copy(self) -> Release | None:
        with suppress(*_NO_DISK, ValueError, ServiceError):
            return checked_release(json.loads(self._copy().read_bytes()), self._service.agent)
        return None

    def _write_copy(self, answer: Json) -> None:
        # In place: on a full disk, a torn copy that fails its check is better than an old one that passes.
        with suppress(*_NO_DISK):
            copy = self._copy()
            copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            copy.write_text(json.dumps(answer))
