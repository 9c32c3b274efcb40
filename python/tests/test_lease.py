"""A worker's dealings with the service, watched and disturbed through a relay."""

import asyncio
import signal
import subprocess
import sys
import threading
import time

import pytest
from loopback import Reply
from service import eventually, running
from working import start_cycle, working

from spanwheel import _lease, _worker


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    for module, name in [(_lease, "RETRY_PAUSE"), (_worker, "RETRY_PAUSE"), (_worker, "CLAIM_WAIT")]:
        monkeypatch.setattr(module, name, 0.05)


def test_heartbeats_keep_a_lease_that_is_shorter_than_the_run(agent, relay):
    start_cycle(agent, concurrency=1)
    started, finish = threading.Event(), threading.Event()

    def function(_):
        started.set()
        finish.wait()
        return "done"

    with working(agent, function, relay.url, lease_seconds=0.6):
        assert started.wait(10)
        time.sleep(0.9)
        assert agent.operator.post(f"{agent.path}/rollouts/claim") == {"rollout": None}
        finish.set()
        assert eventually(lambda: relay.bodies("report"))[0]["output"] == "done"


def test_a_lost_lease_cancels_the_run_and_nothing_is_reported(agent, relay, caplog):
    start_cycle(agent, concurrency=1)
    started, cancelled = threading.Event(), threading.Event()

    async def function(_):
        started.set()
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    with working(agent, function, relay.url, lease_seconds=0.3):
        assert started.wait(10)
        relay.handle = lambda _: Reply({}, 503)
        taken = eventually(lambda: agent.operator.post(f"{agent.path}/rollouts/claim")["rollout"])
        assert (taken["attempt"], cancelled.is_set()) == (2, False)
        relay.handle = relay.forward
        assert cancelled.wait(10)
        eventually(lambda: "the lease was lost" in caplog.text)
    assert relay.bodies("report") == relay.bodies("abandon") == []


def test_claims_and_reports_are_repeated_through_an_outage(agent, relay, caplog):
    cycle_id = start_cycle(agent, concurrency=1)

    def flaky(request):
        is_early = sum(seen.path == request.path for seen in relay.seen) <= 3
        return Reply({}, 503) if is_early else relay.forward(request)

    relay.handle = flaky
    with working(agent, lambda _: "done", relay.url):
        eventually(lambda: (agent.operator.get(f"/v1/cycles/{cycle_id}")["progress"] or {}).get("done"))
    reports = relay.bodies("report")
    assert reports[:4] == [reports[0]] * 4
    assert caplog.text.count("waiting for rollouts") == 1


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_candidate_s_endpoint_is_used_only_at_a_listed_origin(agent, relay, is_listed):
    start_cycle(agent, model={"name": "tuned", "base_url": f"{agent.url}/v1"})
    models = []

    def function(rollout):
        models.append(rollout.release.model)
        return "done"

    with working(agent, function, relay.url, model_origins=[agent.url if is_listed else relay.url]):
        eventually(lambda: any(models) or relay.bodies("abandon"))
    refusals = [body for body in relay.bodies("abandon") if "model_origins" in body["reason"] and not body["retry"]]
    assert (any(models), bool(refusals)) == (is_listed, not is_listed)


def test_ctrl_c_gives_the_rollout_back_and_ends_a_blocked_worker(agent):
    start_cycle(agent, concurrency=1)
    script = (
        "import signal, sys, time, spanwheel\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "client = spanwheel.Spanwheel(sys.argv[1], endpoint=sys.argv[2], key=sys.argv[3])\n"
        "client.work(lambda rollout: print(flush=True) or time.sleep(60))"
    )
    with running([sys.executable, "-c", script, agent.name, agent.url, agent.key], stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        worker.send_signal(signal.SIGINT)
        worker.wait(10)
    assert agent.operator.post(f"{agent.path}/rollouts/claim")["rollout"]["attempt"] == 2
