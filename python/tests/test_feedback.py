import asyncio
import math
import time
from dataclasses import replace

import pytest
from loopback import Reply

from spanwheel import Spanwheel


def stored(agent):
    return agent.operator.get("/v1/feedback", agent=agent.name)["items"]


def test_feedback_is_stored(agent):
    spanwheel = Spanwheel(agent.name, endpoint=agent.url, key=agent.key)
    assert asyncio.run(spanwheel.feedback_async(conversation_id="c1", score=False, correction="Von Köln."))
    [feedback] = stored(agent)
    assert feedback["target"] == {"type": "conversation_id", "id": "c1"}
    assert (feedback["source"], feedback["score"], feedback["correction"]) == ("user", 0, "Von Köln.")


def test_feedback_whose_answer_was_lost_is_sent_again_and_counts_once(agent, relay):
    relay.handle = lambda request: replace(relay.forward(request), status=502 if len(relay.seen) == 1 else 200)
    assert Spanwheel(agent.name, endpoint=relay.url, key=agent.key).feedback(run_id="r", score=1)
    assert (len(relay.seen), len(stored(agent))) == (2, 1)


@pytest.mark.parametrize(("score", "requests", "logged"), [(7, 1, "from 0 to 1"), (math.nan, 0, "JSON")])
def test_bad_feedback_is_logged_and_not_repeated(agent, relay, caplog, score, requests, logged):
    assert not Spanwheel(agent.name, endpoint=relay.url, key=agent.key).feedback(run_id="r", score=score)
    assert len(relay.seen) == requests
    assert [logged in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("reply", [Reply({}, 503), Reply({"id": "slow"}, seconds_per_byte=1), Reply({})])
def test_an_outage_costs_one_line_and_at_most_the_timeout(agent, relay, caplog, reply):
    relay.handle = lambda _: reply
    started_at = time.monotonic()
    assert not Spanwheel(agent.name, endpoint=relay.url, key=agent.key, timeout=0.3).feedback(run_id="r", score=1)
    assert time.monotonic() - started_at < 1
    assert len(caplog.messages) == 1
