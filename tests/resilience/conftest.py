from tests.agent.conftest import drive  # noqa: F401
