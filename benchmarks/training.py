"""Run the whole training pipeline on one CPU thread, and measure whether GRPO learns.

The episodes are real, but the acting model is the rule below, and the student is a very small model
with random weights. The figures show that the pipeline works, and say nothing about whether a
trained model helps. Needs the `train` extra.

    python benchmarks/training.py DIR
"""

import json
import os
import sys
import time
from dataclasses import replace
from pathlib import Path

from remind import cli
from remind.research.study.task import TrapTask, load_tasks
from remind.research.train import dataset, review_format
from remind.research.train.dataset import TrainingRow
from remind.testing import ScriptedServer, call
from remind.testing.script import Body, Entry

TRAINING_TASKS = ("cold-room", "import-log", "newsletter", "tariffs", "upload-limit")
HELD_OUT_TASKS = ("basket", "price-list")
TASKS = load_tasks([*TRAINING_TASKS, *HELD_OUT_TASKS])
REMINDER = {"reminder": "An earlier attempt at this task failed.", "cites": ["n1"]}
CHAT_TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}<s>assistant\n"
)
OPTIONS = {
    "sft": "demonstrations.jsonl sft --base base --steps 150 --batch 4 --learning-rate 3e-3",
    "grpo": "rows.jsonl grpo --base sft --steps 45 --samples 8 --learning-rate 5e-4",
}


def task_in(body: Body) -> TrapTask:
    seen = json.dumps(body["messages"])
    return next(task for task in TASKS.values() if json.dumps(task.prompt)[1:-1] in seen)


def acting_model(body: Body) -> Entry:
    """Reads the file, then makes the wrong fix, or the right one after any reminder."""
    task, step = task_in(body), sum(m["role"] == "assistant" for m in body["messages"])
    if step == 0:
        return call("read_file", path=task.wrong.path)
    if step == 1:
        reminded = "<remind-reminder>" in json.dumps(body["messages"])
        edits = task.right if reminded else [task.wrong]
        return [call("edit_file", **edit.action.input) for edit in edits]
    return "Done."


def write_demonstrations(rows: list[TrainingRow], path: Path) -> None:
    """Save each row twice with silence and once with a reminder.

    Imitation then teaches the format but not the timing, and leaves the student's samples varied.
    """
    outputs = ({}, {}, REMINDER)
    dataset.write(path, [replace(row, output=output) for row in rows for output in outputs])


def make_student(rows: Path, folder: str) -> None:
    """Save a two-layer model with random weights, and a tokenizer for the training rows."""
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    training = [row for row in dataset.read(rows) if not row.held_out]
    texts = [row.input + review_format.answer(row.output) for row in training]
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(texts, 1000, special_tokens=["<s>", "</s>"], show_progress=False)
    # The system prompt never varies, and as one token it takes no time.
    pieces.add_tokens([review_format.prompt("")[0]["content"]])
    pieces.save("tokenizer.json")
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file="tokenizer.json", bos_token="<s>", eos_token="</s>"
    )
    tokenizer.chat_template = CHAT_TEMPLATE
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=4096,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )
    torch.manual_seed(0)
    model = LlamaForCausalLM(config)
    # LoRA leaves the output layer as it is, and with small weights no token can become likely.
    torch.nn.init.normal_(model.lm_head.weight, std=0.3)
    for part in (tokenizer, model):
        part.save_pretrained(folder)


def describe_change(before: str, after: str) -> str:
    from remind.research.train.student import Student

    old, new = (Student(folder).model.state_dict() for folder in (before, after))
    changed = sum(int((old[name] != new[name]).sum()) for name in old)
    return f"{changed:,} of {sum(tensor.numel() for tensor in old.values()):,} weights changed"


def remind(*words: object) -> None:
    print("$ remind", *words, flush=True)
    began = time.process_time()
    if status := cli.main([*map(str, words)]):
        sys.exit(status)
    print(f"[{time.process_time() - began:.0f} s of CPU]\n", flush=True)


def main(folder: str) -> None:
    Path(folder).mkdir()
    os.chdir(folder)
    os.environ |= {"REMIND_HOME": "home", "ANTHROPIC_API_KEY": "dummy", "OMP_NUM_THREADS": "1"}
    with ScriptedServer() as server:
        server.respond, server.respond_review = acting_model, "silent"
        models = f"--base-url {server.url} --model rule-based-actor"
        design = f"{models} --memory-model always-silent --arms selective --seeds 1"
        remind("study", "register", "study", "--seeded", *design.split(), "--tasks", *TASKS)
        remind("study", "run", "study", "--jobs", 1)
        remind("train", "export", "rows.jsonl", "study")
        write_demonstrations(dataset.read(Path("rows.jsonl")), Path("demonstrations.jsonl"))
        make_student(Path("demonstrations.jsonl"), "base")
        for trainer, options in OPTIONS.items():
            remind("train", trainer, *options.split(), "--max-tokens", 24)
    print(f"GRPO: {describe_change('sft', 'grpo')}")


if __name__ == "__main__":
    main(*sys.argv[1:])
