import os
import uuid

import pytest
from loopback import Relay, serving
from service import Agent, started_service


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    """Keeps a developer's own endpoints, keys and proxies out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("OTEL_", "SPANWHEEL_", "OPENAI_")) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")
        yield dict(os.environ)


@pytest.fixture(scope="session")
def operator(tmp_path_factory, clean_environment):
    with started_service(tmp_path_factory.mktemp("data")) as operator:
        yield operator


@pytest.fixture
def agent(operator):
    return Agent(operator, f"café/{uuid.uuid4().hex[:8]}")


@pytest.fixture
def relay(operator):
    relay = Relay(operator.url)
    with serving(relay) as relay.url:
        yield relay
