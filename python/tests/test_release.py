import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from loopback import Reply, serving

from spanwheel import Model, Release, Spanwheel

TEXT = 'Sé breve. 簡潔に 🙂 "quoted" \\ \t \x7f \x1f \u2028 end'


def test_without_a_release_the_agent_keeps_its_own_prompt(agent, caplog):
    release = Spanwheel(agent.name, endpoint=agent.url, key=agent.key).release()
    assert (release, release.system_prompt("Own."), caplog.messages) == (Release(), "Own.", [])


@pytest.mark.parametrize(("mode", "before"), [("append", "Own.\n\n"), ("replace", "")])
def test_a_release_passes_its_digest_check_and_gives_the_service_s_block(agent, monkeypatch, mode, before):
    model = {"name": "modèle", "base_url": f"{agent.url}/v1"}
    approved = agent.approve(agent.propose(prompt={"text": TEXT, "mode": mode}, model=model))
    monkeypatch.setenv("SPANWHEEL_ENDPOINT", f"{agent.url}/")
    monkeypatch.setenv("SPANWHEEL_KEY", f"{agent.key}\n")
    release = asyncio.run(Spanwheel(agent.name).release_async())
    assert (release.id, release.digest) == (approved["id"], approved["digest"])
    assert release.model == Model("modèle", "spanwheel", model["base_url"], "openai-completions", 128_000, 4096)
    served = agent.operator.get(f"{agent.path}/release")["release"]
    assert release.system_prompt("Own.") == before + served["prompt_block"]


def test_an_answer_stands_for_its_age_and_a_rollback_then_shows(agent):
    agent.approve(agent.propose(model={"name": "tuned", "provider": "openai"}))
    patient, eager = (Spanwheel(agent.name, endpoint=agent.url, key=agent.key, max_age=age) for age in (60, 0))
    assert patient.release().model == eager.release().model == Model("tuned", "openai")
    agent.operator.post(f"{agent.path}/rollback", expected_generation=1)
    assert (patient.release().model.name, eager.release()) == ("tuned", Release())


def reworded(reply):
    reply.body["release"]["prompt"]["text"] = "Something else."
    return reply


@pytest.mark.parametrize(
    ("disturb", "logged"),
    [
        (lambda _: Reply({}, 503), "answered 503"),
        (lambda _: Reply("a login page"), "not Spanwheel's"),
        (lambda _: Reply({"release": 7}), "not a release"),
        (reworded, "does not match its digest"),
        (lambda reply: replace(reply, seconds_per_byte=0.05), "did not answer in time"),
    ],
)
def test_a_fault_keeps_the_last_release_and_logs_one_line(agent, relay, caplog, disturb, logged):
    approved = agent.approve(agent.propose(prompt={"text": TEXT}))
    spanwheel = Spanwheel(agent.name, endpoint=relay.url, key=agent.key, max_age=0, timeout=0.4)
    good = spanwheel.release()
    relay.handle = lambda request: disturb(relay.forward(request))
    assert good.id == approved["id"]
    assert spanwheel.release() == spanwheel.release() == good
    assert [logged in message for message in caplog.messages] == [True]


def test_callers_share_one_wait_for_a_slow_service(agent, relay):
    relay.handle = lambda request: replace(relay.forward(request), seconds_per_byte=1)
    spanwheel = Spanwheel(agent.name, endpoint=relay.url, key=agent.key, max_age=0, timeout=0.3)
    started_at = time.monotonic()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: spanwheel.release(), range(8))) == [Release()] * 8
    assert time.monotonic() - started_at < 1.5


def test_the_last_release_outlasts_a_restart_while_the_service_is_gone(agent, relay, caplog):
    approved = agent.approve(agent.propose(prompt={"text": TEXT}))
    with serving(relay) as url:
        Spanwheel(agent.name, endpoint=url, key=agent.key).release()
    assert Spanwheel(agent.name, endpoint=url, key=agent.key).release().id == approved["id"]
    assert Spanwheel("another", endpoint=url, key=agent.key).release() == Release()
    assert "cannot be reached" in caplog.text


def test_another_agent_s_release_is_not_used(agent, relay, caplog):
    agent.approve(agent.propose(prompt={"text": TEXT}))
    relay.handle = lambda request: relay.forward(replace(request, path=f"{agent.path}/release"))
    assert Spanwheel("another", endpoint=relay.url, key=agent.key).release() == Release()
    assert "another agent's" in caplog.text


def test_no_redirect_is_followed(agent, relay, caplog):
    with serving(lambda request: Reply({}, 302, {"location": relay.url + request.path})) as url:
        spanwheel = Spanwheel(agent.name, endpoint=url, key=agent.key)
        assert (spanwheel.release(), spanwheel.feedback(run_id="r", score=1)) == (Release(), False)
    assert relay.seen == []
    assert caplog.text.count("answered 302") == 2


@pytest.mark.parametrize("settings", [{"endpoint": "127.0.0.1:4318"}, {"key": "top\nsecret"}])
def test_a_setting_that_can_never_work_is_refused_at_once(settings):
    with pytest.raises(ValueError) as refusal:
        Spanwheel("shop", **settings)
    assert "secret" not in str(refusal.value)


def test_a_release_is_withheld_while_its_endpoint_serves_other_weights(agent, caplog):
    digest = "sha256:" + "ab" * 32
    replies = [Reply({"data": [{"id": "tuned", "aliases": [digest]}]})]
    with serving(lambda _: replies[-1]) as url:
        agent.approve(agent.propose(model={"name": "tuned", "base_url": url, "weights_digest": digest}))
        client = Spanwheel(agent.name, endpoint=agent.url, key=agent.key, max_age=0)
        assert client.release().model.weights_digest == digest
        for reply in Reply({"data": [{"id": "tuned", "root": "a"}, {"id": digest, "root": "b"}]}), Reply({}, 503):
            replies.append(reply)
            assert client.release() == Release()
        replies.append(Reply({"data": [{"id": "tuned", "root": "a"}, {"id": digest, "root": "a"}]}))
        assert client.release().model.name == "tuned"
    assert len(caplog.messages) == 1
