"""A worker on a thread of the tests' process, and the spans of a hand-instrumented agent."""

import json
import threading
from contextlib import contextmanager

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from spanwheel import Spanwheel

OPERATION = "gen_ai.operation.name"


@contextmanager
def working(agent, function, endpoint=None, **options):
    stop = threading.Event()
    spanwheel = Spanwheel(agent.name, endpoint=endpoint or agent.url, key=agent.key)
    thread = threading.Thread(target=spanwheel.work, args=[function], kwargs={"stop": stop, **options}, daemon=True)
    thread.start()
    try:
        yield stop
    finally:
        stop.set()
        thread.join(10)
        assert not thread.is_alive()


def start_cycle(agent, inputs=(), *, model=None, **settings):
    """Measures a candidate on these tasks, and on as many more as a holdout needs."""
    fillers = [f"filler {number}" for number in range(8 - len(inputs))]
    agent.prepare_cycle([*inputs, *fillers], {"answer_contains": ["done"]}, **settings)
    candidate = agent.propose(prompt={"text": "Be careful."}, model=model)
    return agent.operator.post(f"{agent.path}/cycles", candidate=candidate["id"])["id"]


class Tracing:
    """A provider that is not the global one, as some frameworks keep."""

    def __init__(self, agent, **options):
        self.provider = TracerProvider(shutdown_on_exit=False, **options)
        exporter = OTLPSpanExporter(f"{agent.url}/v1/traces", headers={"authorization": f"Bearer {agent.key}"})
        self.provider.add_span_processor(BatchSpanProcessor(exporter))
        self.span = self.provider.get_tracer("test").start_as_current_span

    def agent(self):
        return self.span("agent", attributes={OPERATION: "invoke_agent", "spanwheel.kind": "user"})

    def model(self, system_prompt):
        with self.span("chat", attributes={OPERATION: "chat", "gen_ai.system_instructions": system_prompt}):
            pass

    def tool(self, name):
        attributes = {
            OPERATION: "execute_tool",
            "gen_ai.tool.name": name,
            "gen_ai.tool.call.arguments": json.dumps({"from": name}),
            "gen_ai.tool.call.result": '{"ok": true}',
        }
        with self.span(name, attributes=attributes):
            pass
