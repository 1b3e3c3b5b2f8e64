from importlib.util import find_spec

import pytest

from remind.config.load import load
from remind.core.errors import UsageError
from remind.memory.events import Reviewed
from remind.memory.host_session import HostSession
from remind.models.connect import memory_model
from remind.research.train.chat_template import ChatTemplate
from remind.research.train.review_format import ReviewSample, answer, prompt
from remind.research.train.scores import ReviewScore, figures

UPDATE = {"add": [{"kind": "fact", "text": 'The café’s "menu" is in a\\b'}], "reminder": "Mind it."}


@pytest.mark.parametrize("update", [UPDATE, {}])
def test_training_reads_what_is_sent_and_writes_what_is_parsed(repo, server, update):
    settings, events = load(repo, {"memory.provider": "openai", "memory.schedule": "blocking"}), []
    server.script_reviews(answer(update))
    options = {"model": memory_model(settings), "settings": settings.memory}
    with HostSession(repo, on_event=events.append, **options) as memory:
        memory.begin_session("Fix the menu")
    (review,) = [event for event in events if isinstance(event, Reviewed)]
    assert server.review_requests[0]["messages"] == prompt(review.input)
    assert (review.output, review.fault) == (update, "")


@pytest.mark.parametrize(
    ("sample", "kind"),
    [
        (ReviewSample(" Silent.\n"), "silent"),
        (ReviewSample('{"drop": ["n1"]}'), "notes"),
        (ReviewSample(answer(UPDATE)), "reminder"),
        (ReviewSample(answer(UPDATE), truncated=True), "malformed"),
        (ReviewSample("silent", truncated=True), "malformed"),
        (ReviewSample('{"add": [{"kind"'), "malformed"),
        (ReviewSample("I am the memory of a coding agent."), "malformed"),
        (ReviewSample(""), "malformed"),
    ],
)
def test_only_an_update_or_the_word_itself_is_well_formed(sample, kind):
    assert sample.kind == kind


def test_a_model_that_is_always_silent_does_not_pass_for_a_good_one():
    wanted = (("silent", 1), ("silent", 1), ("notes", 8), ("reminder", 10))
    assert figures(
        [ReviewScore(kind, ReviewSample("silent"), 2.5, tokens) for kind, tokens in wanted]
    ) == {
        "Loss for each token of the answer": "0.500",
        "Well-formed": "4/4 (100%)",
        "Well-formed and silent": "4/4 (100%)",
        "Well-formed, with notes only": "0/4 (0%)",
        "Well-formed, with a reminder": "0/4 (0%)",
        "Silent where the teacher was": "2/2 (100%)",
        "Same kind where the teacher wrote": "0/2 (0%)",
    }


def test_the_modelfile_has_the_templates_text_and_one_start_token():
    template = ChatTemplate.of(
        lambda m: f'<s>"{m[0]["content"]}\n{m[1]["content"]}>', "<s>", "</s>"
    )
    assert template.modelfile(4096, adds_start=True).splitlines()[1:4] == [
        'TEMPLATE """{{ if .Tools }}{{ end }}{{ "\\"" }}{{ .System }}{{ "\\n" }}{{ .Prompt }}'
        '{{ ">" }}{{ .Response }}"""',
        'PARAMETER stop "</s>"',
        "PARAMETER num_ctx 4096",
    ]
    assert "<s>" in template.modelfile(4096, adds_start=False)


def test_a_template_that_drops_the_system_prompt_is_refused():
    with pytest.raises(UsageError, match="system prompt"):
        ChatTemplate.of(lambda messages: messages[1]["content"], "", "")


@pytest.mark.skipif(bool(find_spec("trl")), reason="the train extra is installed")
@pytest.mark.parametrize("trainer", ["sft", "grpo"])
def test_a_missing_extra_gives_the_command_that_installs_it(cli, repo, trainer):
    said = cli("train", trainer, "rows.jsonl", "out", "--base", "any", status=2)
    assert "pip install '.[train]'" in said
    assert not (repo / "out").exists()
