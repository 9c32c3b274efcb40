"""What the trainer tells `spanwheel train`: one JSON object to a line."""

import json
import sys

# Libraries print too, so they get standard error.
_events, sys.stdout = sys.stdout, sys.stderr


class UnfitError(Exception):
    """The model or the examples cannot be used. Its text is for the user."""


def tell(event: str, **fields: object) -> None:
    print(json.dumps({"event": event, **fields}, allow_nan=False), file=_events, flush=True)
