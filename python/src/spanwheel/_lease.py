"""Holds a rollout's lease, and tells the service how the rollout ended."""

import threading
from dataclasses import dataclass
from typing import Literal

from ._service import Json, Service, ServiceError, Trouble, log

BEATS_PER_LEASE = 6
TIMEOUT = 10.0
RETRY_PAUSE = 1.0
MAX_REASON_LENGTH = 1000
LOST = (404, 409)


@dataclass(frozen=True)
class Ending:
    route: Literal["report", "abandon"]
    body: Json


def abandonment(reason: str, *, retry: bool) -> Ending:
    return Ending("abandon", {"reason": reason[:MAX_REASON_LENGTH], "retry": retry})


class Lease:
    """Renewed for as long as it is entered. An outage does not lose it: only another worker's claim does."""

    def __init__(self, service: Service, rollout_id: str, secret: str, seconds: float) -> None:
        self.rollout_id = rollout_id
        self.is_lost = False
        self._service = service
        self._secret = secret
        self._interval = seconds / BEATS_PER_LEASE
        self._ended = threading.Event()

    def __enter__(self) -> "Lease":
        threading.Thread(target=self._beat, name="spanwheel-lease", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def deliver(self, ending: Ending, stop: threading.Event) -> None:
        """Tries until the service has it, the lease is lost or the worker stops. A repeat counts once."""
        trouble = Trouble(f"the result of {self.rollout_id} is not delivered yet")
        while True:
            try:
                self._tell(ending.route, ending.body)
                return
            except ServiceError as error:
                if error.status in (400, 413) and ending.route == "report":
                    log.warning("spanwheel: the result of %s was refused: %s", self.rollout_id, error)
                    ending = abandonment(f"its result was refused: {error}", retry=False)
                elif not error.may_pass or stop.is_set():
                    log.warning("spanwheel: the result of %s is dropped: %s", self.rollout_id, error)
                    return
                else:
                    trouble.note(error)
                    stop.wait(RETRY_PAUSE)

    def _tell(self, route: str, body: Json) -> None:
        self._service.call(f"/v1/rollouts/{self.rollout_id}/{route}", {**body, "lease": self._secret}, timeout=TIMEOUT)

    def _beat(self) -> None:
        while not self.is_lost and not self._ended.wait(self._interval):
            try:
                self._tell("heartbeat", {})
            except ServiceError as error:
                self.is_lost = error.status in LOST
