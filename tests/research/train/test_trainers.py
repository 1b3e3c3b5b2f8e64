"""The real trainers, on a model of a few thousand random weights that is made here."""

import re
from dataclasses import replace

import pytest

from remind.memory.review.request import PROMPT, TOOL
from remind.research.train import dataset, review_format
from tests.research.train.conftest import TASKS

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(600)]

# Like many real ones, it spells tools its own way and changes with the date.
TEMPLATE = (
    "{{ strftime_now('%f') }}{{ tools | tojson if tools }}"
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)


@pytest.fixture
def base(tmp_path):
    pytest.importorskip("trl", reason="needs the train extra")
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    torch.set_num_threads(1)
    torch.manual_seed(0)
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator([PROMPT, "silent"] * 2, 1000, special_tokens=["<s>", "</s>"])
    pieces.save(file := str(tmp_path / "tokenizer.json"))
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=file, bos_token="<s>", eos_token="</s>")
    tokenizer.chat_template = TEMPLATE
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=1,
        max_position_embeddings=4096,
        initializer_range=0.2,
    )
    for part in (tokenizer, LlamaForCausalLM(config)):
        part.save_pretrained(tmp_path / "base")
    return tmp_path / "base"


@pytest.fixture
def quiet(tmp_path):
    """Rows whose every answer is silence."""
    found = [dataset.TrainingRow(f"t{n}", n < 2, f"<user>Task {n}</user>", {}) for n in range(5)]
    dataset.write(tmp_path / "quiet.jsonl", [*found, replace(found[-1], input="§" * 5000)])
    return tmp_path / "quiet.jsonl"


def test_sft_learns_the_answers_and_saves_what_it_scored(base, cli, quiet, repo):
    from remind.research.train.evaluation import evaluate
    from remind.research.train.student import Student

    options = ["--steps", 20, "--batch", 1, "--learning-rate", 0.02, "--max-tokens", 8]
    said = cli("train", "sft", quiet, "out", "--base", base, *options)
    before, after = map(float, re.search(r"Loss.*? ([\d.]+) +([\d.]+)", said).groups())
    assert after < before / 2
    assert re.search(r"Well-formed and silent +0/2 \(0%\) +2/2", said)
    assert "Skipped 1 row" in said

    scores = evaluate(Student("out"), dataset.read(quiet)[:2], 8)
    loss = sum(score.loss for score in scores) / sum(score.tokens for score in scores)
    assert loss == pytest.approx(after, abs=0.002)
    assert (repo / "out/Modelfile").exists()
    assert not (repo / "out/adapter_config.json").exists()


def test_a_server_renders_a_request_with_tools_as_training_did(base, cli, quiet):
    from transformers import AutoTokenizer

    from remind.models.chat_completions import function
    from remind.research.train.student import Student

    cli("train", "sft", quiet, "out", "--base", base, "--steps", 1, "--batch", 1, "--max-tokens", 8)
    row = dataset.read(quiet)[0]
    served = AutoTokenizer.from_pretrained("out").apply_chat_template(
        review_format.prompt(row.input), tools=[function(TOOL)], add_generation_prompt=True
    )
    assert served["input_ids"] == Student("out").prompt(row)


def test_sharing_the_prompts_start_does_not_change_the_loss(base, quiet):
    import torch

    from remind.research.train.evaluation import evaluate
    from remind.research.train.student import Student

    student, some = Student(str(base)), dataset.read(quiet)[:2]
    for row, score in zip(some, evaluate(student, some, 4), strict=True):
        prompt, answer = student.prompt(row), student.answer(row)
        labels = torch.tensor([[-100] * len(prompt) + answer])
        whole = student.model(torch.tensor([prompt + answer]), labels=labels).loss.item()
        assert score.loss / score.tokens == pytest.approx(whole, rel=1e-4)


def test_grpo_finishes_real_episodes_and_saves_a_model(base, cli, study, server, repo):
    made = study(TASKS)
    server.requests.clear()
    options = ["--steps", 2, "--samples", 2, "--max-tokens", 64, *made.flags]
    said = cli("train", "grpo", made.file, "out", "--base", base, *options)
    assert "malformed: 4 samples, mean reward -0.20" in said
    assert re.search(r"Mean reward of 3 reviews +-0.200 +-0.200", said)
    assert "No weight changed" in said
    assert server.requests
    assert (repo / "out/model.safetensors").exists()


@pytest.mark.parametrize(("rewards", "moved"), [([1.0, 0.0], True), ([0.0, 0.0], False)])
def test_grpo_moves_the_weights_only_when_rewards_differ(base, quiet, tmp_path, rewards, moved):
    from remind.research.train.grpo import tune
    from remind.research.train.student import Student

    options = {"steps": 1, "samples": 2, "rate": 0.01, "answer_tokens": 4}
    tune(
        Student(str(base)), dataset.read(quiet)[:1], lambda *_: rewards, tmp_path / "out", **options
    )
    old, new = (Student(str(folder)).model.state_dict() for folder in (base, tmp_path / "out"))
    assert any(not old[name].equal(new[name]) for name in old) == moved


def test_bad_input_is_refused_in_one_line(base, cli, quiet):
    def refusal(trainer, out, *options):
        return cli("train", trainer, quiet, out, "--base", *options, status=2)

    assert "is not empty" in refusal("sft", base, base)
    assert "Cannot load" in refusal("sft", "out", base.parent / "repo")
    assert "too long" in refusal("sft", "out", base, "--max-tokens", 1)
    assert "`selective` arm" in refusal("grpo", "out", base)
