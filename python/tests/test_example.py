"""examples/pydantic-ai against the real service. Only its language model is scripted."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from loopback import Reply, serving
from service import ROOT, SPANWHEEL, Agent, eventually, running

EXAMPLE = ROOT / "examples/pydantic-ai"
# Loading the framework without its bytecode can take over a minute on a busy machine.
PATIENCE = 300
FIX = "Give find_order only the digits — no “#”."
EARLIER_CALL = {
    "id": "call00001",
    "type": "function",
    "function": {"name": "find_order", "arguments": '{"number":"7"}'},
}
HISTORY = [
    {"role": "user", "content": "And order 7?"},
    {"role": "assistant", "content": None, "tool_calls": [EARLIER_CALL]},
    {"role": "tool", "tool_call_id": "call00001", "content": "shipped"},
    {"role": "assistant", "content": "It has shipped."},
]


def scripted_reply(messages):
    """Passes the customer's # on to the tool, unless its prompt says otherwise."""
    last = messages[-1]
    if last["role"] == "tool":
        return {"content": "Your order has shipped." if "shipped" in last["content"] else "I cannot find it."}
    if not (order := re.search(r"order (#\d+)", last["content"])):
        return {"content": "I only know about orders."}
    number = order[1].lstrip("#") if FIX in messages[0]["content"] else order[1]
    function = {"name": "find_order", "arguments": json.dumps({"number": number})}
    return {"tool_calls": [{"id": "c1", "type": "function", "function": function}]}


@pytest.fixture(scope="module")
def story(operator, clean_environment):
    """A customer is failed, a fix is measured and approved, and the next customer is served."""
    shop, asked = Agent(operator, "shop"), []

    def model(request):
        asked.append(request.body["messages"])
        message = {"role": "assistant", **scripted_reply(asked[-1])}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 25}
        about = {"id": f"r{len(asked)}", "object": "chat.completion", "created": 1, "model": request.body["model"]}
        return Reply({**about, "choices": [choice], "usage": usage})

    with ExitStack() as stack:
        env = {
            **clean_environment,
            "SPANWHEEL_ENDPOINT": shop.url,
            "SPANWHEEL_KEY": shop.key,
            "OTEL_EXPORTER_OTLP_ENDPOINT": shop.url,
            "OTEL_EXPORTER_OTLP_HEADERS": f"authorization=Bearer%20{shop.key}",
            "OPENAI_BASE_URL": f"{stack.enter_context(serving(model))}/v1",
            "OPENAI_API_KEY": "none",
            "OPENAI_MODEL": "scripted",
        }

        def start(script):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            return stack.enter_context(running([sys.executable, str(EXAMPLE / script)], env=env, **pipes))

        # Loading the framework takes seconds, so each program starts before it is needed.
        first_chat, _ = start("chat.py"), start("worker.py")
        before = first_chat.communicate("Where is order #1182?\n-\n", PATIENCE)[0]
        second_chat = start("chat.py")

        questions = [f"Where is order #{2000 + number}?" for number in range(8)]
        shop.prepare_cycle(questions, {"tools_succeed": True}, HISTORY)
        candidate = shop.propose(prompt={"text": FIX})
        key = operator.post("/v1/keys", scopes=["read", "manage"])["key"]
        improve = ["improve", "shop", "--candidate", candidate["id"], "--no-mine", "--json"]
        command = [*SPANWHEEL, *improve, "--url", shop.url, "--key", key]
        cycle = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=PATIENCE).stdout)

        shop.approve(candidate)
        after = second_chat.communicate("Where is order #1183?\n+\n", PATIENCE)[0]
    eventually(lambda: any(turn["release_id"] for turn in shop.turns(kind="user")))
    return SimpleNamespace(shop=shop, said=[before, after], cycle=cycle, candidate=candidate, asked=asked)


def test_production_turns_have_their_release_and_feedback(story):
    assert story.said == ["I cannot find it.\n", "Your order has shipped.\n"]
    listed = story.shop.turns(kind="user", order="oldest")
    turns = [story.shop.operator.get(f"/v1/trajectories/{turn['id']}") for turn in listed]
    assert [(turn["release_id"], turn["reward"], turn["tool_calls"][0]["outcome"]) for turn in turns] == [
        (None, 0, "failed"),
        (story.candidate["id"], 1, "ok"),
    ]
    assert turns[0]["prompt_hash"] == turns[1]["prompt_hash"] is not None


@pytest.mark.parametrize(
    ("arm", "sign", "outcome", "score"), [("baseline", "#", "failed", 0), ("candidate", "", "ok", 1)]
)
def test_runs_are_scored_with_their_tool_calls(story, arm, sign, outcome, score):
    cells = story.shop.cells_of(story.cycle["id"], arm)
    assert len(cells) == 8
    for question, cell in cells.items():
        calls = [(call["name"], call["arguments"], call["outcome"]) for call in cell["run"]["tool_calls"]]
        assert calls == [("find_order", {"number": sign + question[-5:-1]}, outcome)]
        assert (cell["score"], cell["run"]["model"], cell["run"]["usage"]["input_tokens"]) == (score, "scripted", 40)
    gates = {gate["name"]: gate["status"] for gate in story.cycle["ending"]["result"]["report"]["gates"]}
    assert [gates[name] for name in ("held_out", "regression", "tool_outcomes")] == ["pass"] * 3


def test_a_task_s_history_reaches_the_model(story):
    messages = next(messages for messages in story.asked if "#2000" in messages[-1]["content"])
    assert messages[1:-1] == HISTORY


def test_no_rollout_or_attack_is_counted_or_mined(story):
    shop, operator = story.shop, story.shop.operator
    rollouts = shop.turns(kind="rollout")
    assert len(rollouts) > 16, "the red team's attacks are among them"
    assert len(shop.turns()) == len(rollouts) + 2
    [tool] = operator.get("/v1/stats/tools", agent="shop")["items"]
    assert (tool["ok"], tool["failed"]) == (1, 1)
    operator.post(f"{shop.path}/tasks/mine")
    mined = [task for task in operator.get(f"{shop.path}/tasks")["items"] if task["origin"]["type"] == "mined"]
    assert {task["input"] for task in mined} == {"Where is order #1182?", "Where is order #1183?"}
