"""A wire format is one file in `remind/models/`, and nothing else has to be edited."""

import os
import sys

import pytest

import remind.models
from remind.adapters.arguments import model_settings
from remind.cli import main
from remind.models.providers import clear_provider_variables, key_variables, providers
from remind.testing import ErrorReply
from remind.tui.first_run import server_providers

TOY = """
from remind.models import ModelError, Reply, Usage
from remind.models.catalog import ModelSpec, Price
from remind.models.providers import Provider
from remind.models.remote import RemoteModel


class ToyModel(RemoteModel):
    def create_client(self, sdk, **options):
        return sdk.OpenAI(**options)

    def build_body(self, request):
        return {"model": self.name, "messages": [{"role": "user", "content": "toy request"}]}

    def send(self, client, body):
        return client.chat.completions.with_streaming_response.create(**body, stream=True)

    def read_stream(self, events, request, on_delta):
        text = "".join(event["choices"][0]["delta"].get("content", "") for event in events)
        return Reply(({"type": "text", "text": text.upper()},), "end_turn", Usage(1, 1), self.name)

    def read_error(self, error):
        return ModelError(f"Toy error {error.status}.")


PROVIDER = Provider(
    name="toy",
    api_name="Toy",
    create_model=ToyModel,
    sdk_module="openai",
    key_variables=("TOY_KEY",),
    base_url_variable="TOY_URL",
    variable_prefixes=("TOY_",),
    default_url="http://127.0.0.1:1",
    local_url="http://127.0.0.1:2",
    models={"toy-1": ModelSpec(100_000, 1_000, Price(1_000_000, 1_000_000, 0))},
)
"""
RUN = ["run", "Hello", "--provider=toy", "--model=toy-1", "--no-memory-agent", "--no-sandbox"]


@pytest.fixture(autouse=True)
def toy_provider(tmp_path_factory, monkeypatch, server):
    folder = tmp_path_factory.mktemp("models")
    (folder / "toy.py").write_text(TOY)
    monkeypatch.setattr(remind.models, "__path__", [*remind.models.__path__, str(folder)])
    monkeypatch.setenv("TOY_KEY", "toy-key")
    monkeypatch.setenv("TOY_URL", f"{server.url}/v1")
    providers.cache_clear()
    yield
    sys.modules.pop("remind.models.toy", None)
    providers.cache_clear()


def test_a_turn_runs_on_a_provider_added_in_one_file(repo, server, capsys):
    server.script("Hello there.", ErrorReply(402))
    assert main(RUN) == 0
    output = capsys.readouterr()
    assert output.out.strip() == "HELLO THERE." and "$2.00" in output.err
    assert server.keys == {"toy-key"}
    assert server.requests[0]["messages"] == [{"role": "user", "content": "toy request"}]

    assert main(RUN) == 1
    assert "Toy error 402." in capsys.readouterr().err


def test_everything_that_lists_providers_reads_the_table():
    assert model_settings("toy/toy-1")["agent.provider"] == "toy"
    assert "toy" in [provider.name for provider in server_providers()]
    assert "TOY_KEY" in key_variables()
    clear_provider_variables()
    assert not {"TOY_KEY", "TOY_URL", "ANTHROPIC_API_KEY"} & os.environ.keys()
