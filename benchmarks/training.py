"""Run the whole training pipeline on a CPU, with a rule-based teacher. Needs the `train` extra.

The episodes are real, but both models in them are the rules below. The figures show that the
pipeline works, and say nothing about whether a trained model helps.

    python benchmarks/training.py DIR sft grpo
"""

import json
import os
import re
import sys
import time
from pathlib import Path

from remind import cli
from remind.research.study.task import TrapTask, load_tasks
from remind.testing import ScriptedServer, call
from remind.testing.script import Body, Entry

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASKS = {name: task for name, task in load_tasks().items() if task.language == "python"}
OPTIONS = {
    "sft": "--steps 28 --batch 1 --learning-rate 1e-3 --max-tokens 96",
    "grpo": "--steps 1 --samples 4 --max-tokens 96",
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


def teacher(body: Body) -> Entry:
    """Notes the request, recalls the known failure before the edit, and ticks the request off."""
    task, seen = task_in(body), body["messages"][0]["content"][0]["text"]
    steps = len(re.findall("<step n=", seen))
    if "<finishing>" in seen:
        return call("update_notes", revise=[{"id": "n2", "status": "done"}])
    if steps == 0:
        return call("update_notes", add=[{"kind": "todo", "text": task.prompt.split(". ")[0]}])
    return call("update_notes", reminder=task.fact, cites=["n1"]) if steps == 1 else "silent"


def remind(*words: object) -> None:
    print("$ remind", *words, flush=True)
    began = time.process_time()
    if status := cli.main([*map(str, words)]):
        sys.exit(status)
    print(f"[{time.process_time() - began:.0f} s of CPU]\n", flush=True)


def main() -> None:
    folder, *trainers = sys.argv[1:]
    Path(folder).mkdir(exist_ok=True)
    os.chdir(folder)
    os.environ |= {"REMIND_HOME": "home", "ANTHROPIC_API_KEY": "dummy", "OMP_NUM_THREADS": "1"}
    for trainer in trainers:
        study, rows = f"{trainer}-study", f"{trainer}.jsonl"
        with ScriptedServer() as server:
            server.respond, server.respond_review = acting_model, teacher
            models = f"--base-url {server.url} --model rule-based-actor"
            design = f"{models} --memory-model rule-based-teacher --arms selective --seeds 1"
            remind("study", "register", study, "--seeded", *design.split(), "--tasks", *TASKS)
            remind("study", "run", study, "--jobs", 1)
            remind("train", "export", rows, study)
            base = BASE if trainer == "sft" else "sft"
            remind("train", trainer, rows, trainer, "--base", base, *OPTIONS[trainer].split())


if __name__ == "__main__":
    main()
