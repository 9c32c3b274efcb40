"""Runs the agent on each task that a cycle queues."""

from history import to_messages
from shop import answer, spanwheel

spanwheel.work(lambda rollout: answer(rollout.input, to_messages(rollout.history)))
