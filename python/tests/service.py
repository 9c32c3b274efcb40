"""The real service, and what an operator does on it."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import requests

ROOT = Path(__file__).parents[2]
SPANWHEEL = ["node", str(ROOT / "src/app/cli/bin.ts")]


def eventually(read: Callable, seconds: float = 30):
    deadline = time.monotonic() + seconds
    while not (value := read()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return value


@contextmanager
def running(command: list[str], **options) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Operator:
    def __init__(self, url: str, setup_token: str) -> None:
        self.url = url
        self._session = requests.Session()
        signed_in = self.post("/v1/setup", name="tester", password="a long test password", token=setup_token)
        self._session.headers["x-csrf-token"] = signed_in["csrf_token"]

    def request(self, method: str, path: str, **options):
        response = self._session.request(method, self.url + path, timeout=30, **options)
        assert response.ok, response.text
        return response.json()

    def get(self, path: str, **query):
        return self.request("GET", path, params=query)

    def post(self, path: str, **body):
        return self.request("POST", path, json=body)


@contextmanager
def started_service(data: Path) -> Iterator[Operator]:
    command = [*SPANWHEEL, "serve", "--data", str(data), "--port", "0", "--grpc-port", "0", "--require-keys", "--json"]
    with running(command, stdout=subprocess.PIPE) as process:
        started = json.loads(process.stdout.readline())
        yield Operator(started["url"], started["setup_url"].partition("#")[2])


class Agent:
    """One agent's corner of the service."""

    def __init__(self, operator: Operator, name: str) -> None:
        self.operator = operator
        self.name = name
        self.url = operator.url
        self.path = f"/v1/agents/{quote(name, safe='')}"
        self.key = operator.post("/v1/keys", scopes=["ingest", "agent", "worker"], agent=name)["key"]

    def propose(self, **content):
        return self.operator.post(f"{self.path}/releases", **content)

    def approve(self, release):
        seen = self.operator.get(f"/v1/releases/{release['id']}")
        decision = {"digest": seen["digest"], "acknowledge": seen["concerns"], "reason": "a test"}
        return self.operator.post(f"/v1/releases/{release['id']}/approve", **decision)

    def turns(self, **filters):
        return self.operator.get("/v1/trajectories", agent=self.name, limit=200, **filters)["items"]

    def prepare_cycle(self, inputs: list[str], expect: dict, history=(), **settings) -> None:
        tasks = [
            {"input": text, "history": history, "group": text, "split": "holdout", "expect": expect} for text in inputs
        ]
        self.operator.post(f"{self.path}/tasks", tasks=tasks)
        self.operator.request("PUT", f"{self.path}/loop-settings", json={"concurrency": 32, **settings})

    def cells_of(self, cycle_id: str, arm: str):
        """Waits for the cycle's end, and gives one arm's runs by their task's input."""
        path = f"/v1/cycles/{cycle_id}"
        ending = eventually(lambda: self.operator.get(path)["ending"])
        assert ending["status"] == "measured", ending["note"]
        campaign = self.operator.get(path)["arms"][arm]
        inputs = {task["id"]: task["input"] for task in campaign["tasks"]}
        return {inputs[cell["task_id"]]: cell for cell in campaign["cells"]}
