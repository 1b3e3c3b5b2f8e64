"""Load, tokenise for and save the model that is being trained (the student)."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig
from transformers import AutoModelForCausalLM, AutoTokenizer

from remind.core.errors import UsageError
from remind.core.text import one_line, plural
from remind.research.train import review_format
from remind.research.train.chat_template import CONTEXT_TOKENS, ChatTemplate
from remind.research.train.dataset import TrainingRow

LORA_RANK = 16


class Student:
    """A model and its tokenizer. `name` is a folder or a name on the Hugging Face Hub."""

    def __init__(self, name: str) -> None:
        self.on_gpu = torch.cuda.is_available()
        self.bf16 = self.on_gpu and torch.cuda.is_bf16_supported()
        try:
            self.tokenizer = tokenizer = AutoTokenizer.from_pretrained(name)
            render = partial(
                tokenizer.apply_chat_template,
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
            )
            self.template = ChatTemplate.of(render, tokenizer.bos_token or "", tokenizer.eos_token)
            dtype = torch.bfloat16 if self.bf16 else torch.float32
            self.model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot load {name}: {one_line(str(error), 300)}") from error
        self.model.to("cuda" if self.on_gpu else "cpu")
        tokenizer.chat_template = self.template.jinja()
        self.context: int = getattr(self.model.config, "max_position_embeddings", CONTEXT_TOKENS)

    def prompt(self, row: TrainingRow) -> list[int]:
        messages = review_format.prompt(row.input)
        return self._encode(self.tokenizer.apply_chat_template(messages, tokenize=False))

    def answer(self, row: TrainingRow) -> list[int]:
        return self._encode(review_format.answer(row.output) + self.template.end)

    def sample(self, tokens: Sequence[int]) -> review_format.ReviewSample:
        ended = self.tokenizer.eos_token_id in tokens
        return review_format.ReviewSample(
            self.tokenizer.decode(tokens, skip_special_tokens=True), not ended
        )

    def fitting(self, rows: Sequence[TrainingRow], answer_tokens: int) -> list[TrainingRow]:
        """Return the rows that fit the context. Truncated rows would teach wrong answers."""
        room = self.context - answer_tokens
        return [
            r for r in rows if len(self.prompt(r)) <= room and len(self.answer(r)) <= answer_tokens
        ]

    def lora(self) -> Any:
        return LoraConfig(
            r=LORA_RANK,
            lora_alpha=2 * LORA_RANK,
            target_modules="all-linear",
            task_type="CAUSAL_LM",
        )

    @contextmanager
    def options(self) -> Iterator[dict[str, Any]]:
        """Yield the arguments that both trainers share. They are valid inside the block."""
        with tempfile.TemporaryDirectory() as scratch:
            yield {
                "output_dir": scratch,
                "use_cpu": not self.on_gpu,
                "bf16": self.bf16,
                "activation_checkpointing": self.on_gpu,  # Less memory, but a third slower.
                "num_train_epochs": 1,
                "per_device_train_batch_size": 1,
                "save_strategy": "no",
                "logging_steps": 1,
                "report_to": "none",
            }

    def train(self, trainer: Any, folder: Path) -> None:
        """Run a trainer. Completed steps are saved even after an error or an interrupt."""
        try:
            with redirect_stdout(sys.stderr):
                trainer.train()
        finally:
            if trainer.state.global_step:
                self._save(trainer.model, folder)
                print(f"Wrote {folder} after {plural(trainer.state.global_step, 'step')}")

    def _save(self, trained: Any, folder: Path) -> None:
        """Merge the adapter into the weights, and write every file that a server needs."""
        self.model = trained.merge_and_unload().eval()
        self.model.config.use_cache = True
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        adds_start = self.tokenizer.bos_token_id in self.tokenizer("").input_ids
        modelfile = self.template.modelfile(self.context, adds_start)
        (folder / "Modelfile").write_text(modelfile, "utf-8")

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False).input_ids)
