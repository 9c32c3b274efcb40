"""Sends feedback within one time limit."""

import time
import uuid
from datetime import datetime, timezone

from ._service import Json, Service, ServiceError, log

PAUSES = (0.0, 0.1, 0.4)


def send_feedback(service: Service, fields: Json, timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    body = {
        "agent": service.agent,
        # Both are fixed now, so that a retry neither lands on a later turn nor counts twice.
        "given_at": datetime.now(timezone.utc).isoformat(),
        "idempotency_id": str(uuid.uuid4()),
        **{name: value for name, value in fields.items() if value is not None},
    }
    failure = ServiceError("no time was left")
    for pause in PAUSES:
        time_left = deadline - time.monotonic() - pause
        if time_left <= 0 or not failure.may_pass:
            break
        time.sleep(pause)
        try:
            if "id" in service.call("/v1/feedback", body, timeout=time_left):
                return True
            failure = ServiceError("the answer is not Spanwheel's")
        except ServiceError as error:
            failure = error
    log.warning("spanwheel: feedback was not delivered: %s", failure)
    return False
