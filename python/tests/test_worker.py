"""One cycle whose tasks each make the agent behave in another way."""

import asyncio
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import requests
from loopback import Reply, serving
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF, ParentBased
from service import Agent, eventually
from working import OPERATION, Tracing, start_cycle, working

from spanwheel import Answer, InfrastructureError, Spanwheel, ToolCall, _worker

CHILD = """
import sys
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(sys.argv[1], headers={"authorization": sys.argv[2]})))
about = {"gen_ai.operation.name": "invoke_agent", "session.id": "child"}
provider.get_tracer("child").start_span("child", attributes=about).end()
"""


class Behaviours:
    """A method for each task, which runs in the candidate's arm."""

    def __init__(self, agent):
        self._agent = agent
        self._spanwheel = Spanwheel(agent.name, endpoint=agent.url, key=agent.key)
        # Production samples nothing here, and rollouts must be recorded all the same.
        self._tracing = Tracing(agent, sampler=ParentBased(ALWAYS_OFF))
        self._pool = ThreadPoolExecutor(1)
        self._pool.submit(int).result()
        self._attempts = 0
        self._was_cancelled = False
        self._blocked = None

    def __call__(self, rollout):
        behave = getattr(self, rollout.input, None) if rollout.release.prompt else None
        if rollout.input == "threads" and self._blocked:
            # While a run that cannot be stopped goes on, a thread without a context could be either run's.
            self._blocked.join()
        return behave() if behave else "done"

    def _ask_model(self):
        self._tracing.model(self._spanwheel.release().system_prompt("Own."))

    def threads(self):
        with self._tracing.agent():
            thread = threading.Thread(target=self._tracing.tool, args=["in_thread"])
            thread.start()
            thread.join()
            self._pool.submit(self._tracing.tool, "in_older_pool").result()
            self._pool.submit(self._ask_model).result()
        return "done"

    async def tasks(self):
        with self._tracing.agent():
            await asyncio.create_task(asyncio.to_thread(self._tracing.tool, "in_task"))
            self._ask_model()
        return "done"

    def two_agents(self):
        for name in ("first", "second"):
            with self._tracing.agent():
                self._tracing.tool(name)
                self._ask_model()
        return "done"

    def ignores_the_prompt(self):
        self._tracing.model("Own.")
        return "done"

    def own_calls(self):
        return Answer("done", verified=0.5, tool_calls=[ToolCall("pay", "failed", {"sum": 3}, error="declined")])

    def crashes(self):
        with self._tracing.agent():
            self._tracing.tool("before_the_crash")
            raise KeyError("sku")

    def provider_down_once(self):
        self._attempts += 1
        with serving(lambda _: Reply({}, 503 if self._attempts == 1 else 200)) as url:
            try:
                requests.get(url, timeout=5).raise_for_status()
            except requests.HTTPError as error:
                raise RuntimeError("a framework's wrapper") from error
        return f"done at attempt {self._attempts}"

    def always_down(self):
        raise InfrastructureError("no sandbox")

    def gives_no_text(self):
        return None

    def gives_a_bad_score(self):
        return Answer("done", verified=7)

    async def waits_for_ever(self):
        try:
            await asyncio.Event().wait()
        finally:
            self._was_cancelled = True

    def blocks(self):
        self._blocked = threading.current_thread()
        time.sleep(2.5)


@pytest.fixture(scope="module")
def cycle(operator):
    agent = Agent(operator, "behaviours")
    behaviours = Behaviours(agent)
    inputs = [name for name in vars(Behaviours) if not name.startswith("_")]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_worker, "REST_AFTER_FAULT", 0)
        with working(agent, behaviours):
            cells = agent.cells_of(start_cycle(agent, inputs, timeout_seconds=1), "candidate")
    return SimpleNamespace(agent=agent, cells=cells, behaviours=behaviours)


@pytest.mark.parametrize(
    ("task", "tools"),
    [("threads", ["in_thread", "in_older_pool"]), ("tasks", ["in_task"]), ("two_agents", ["first", "second"])],
)
def test_a_run_is_scored_with_every_call_that_its_spans_show(cycle, task, tools):
    cell = cycle.cells[task]
    assert cell["score"] == 1, cell["reason"]
    calls = [(call["name"], call["arguments"], call["outcome"]) for call in cell["run"]["tool_calls"]]
    assert calls == [(name, {"from": name}, "ok") for name in tools]


def test_a_run_without_the_candidate_s_prompt_is_excluded(cycle):
    assert cycle.cells["ignores_the_prompt"]["reason"] == "it ran without the requested prompt"


def test_an_agent_without_spans_can_state_its_calls(cycle):
    run = cycle.cells["own_calls"]["run"]
    assert (run["verified"], run["trajectory_id"]) == (0.5, None)
    assert run["tool_calls"] == [
        {"name": "pay", "outcome": "failed", "arguments": {"sum": 3}, "result": None, "error": "declined"}
    ]


def test_the_agent_s_exception_scores_0_with_its_calls(cycle):
    cell = cycle.cells["crashes"]
    assert (cell["score"], cell["run"]["error"]) == (0, "KeyError: 'sku'")
    assert [call["name"] for call in cell["run"]["tool_calls"]] == ["before_the_crash"]


@pytest.mark.parametrize("task", ["waits_for_ever", "blocks"])
def test_a_run_past_its_time_limit_scores_0(cycle, task):
    cell = cycle.cells[task]
    assert (cell["score"], cell["run"]["error"]) == (0, "it ran past the time limit of 1 s")
    assert cycle.behaviours._was_cancelled


def test_an_infrastructure_fault_is_tried_again(cycle):
    assert cycle.cells["provider_down_once"]["run"]["output"] == "done at attempt 2"
    assert cycle.cells["always_down"]["reason"] == "3 attempts failed, the last because InfrastructureError: no sandbox"


def test_a_result_that_cannot_be_reported_is_excluded_at_once(cycle):
    assert cycle.cells["gives_no_text"]["reason"] == "the worker's function gave NoneType, not text"
    assert cycle.cells["gives_a_bad_score"]["reason"].startswith("its result was refused: the service answered 400")


def test_no_span_of_a_worker_s_process_or_its_children_counts_as_production(cycle):
    agent, tracing = cycle.agent, Tracing(cycle.agent)
    about = {OPERATION: "invoke_agent", "session.id": "late"}
    with tracing.span("late", attributes=about) as span:
        # More than a span holds. Some versions of the SDK then drop the oldest attributes, and others the newest.
        span.set_attributes({f"filler.{number}": number for number in range(200)})
        span.set_attributes({**about, "spanwheel.kind": "user"})
    tracing.provider.shutdown()
    subprocess.run([sys.executable, "-c", CHILD, f"{agent.url}/v1/traces", f"Bearer {agent.key}"], check=True)
    eventually(lambda: {"late", "child"} <= {turn["conversation_id"] for turn in agent.turns()})
    assert {turn["kind"] for turn in agent.turns()} == {"rollout"}
