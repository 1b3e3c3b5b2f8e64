"""Distilling logged reviews into a small model, with LoRA."""

from collections.abc import Sequence
from pathlib import Path

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from remind.research.train.dataset import TrainingRow
from remind.research.train.student import Student


def distil(
    student: Student,
    rows: Sequence[TrainingRow],
    out: Path,
    *,
    steps: int | None,
    batch: int,
    rate: float,
) -> None:
    """Train on the answers for `steps` steps, by default one epoch, and save the model."""
    pairs = [(student.prompt(row), student.answer(row)) for row in rows]
    examples = [
        {"input_ids": prompt + answer, "completion_mask": [0] * len(prompt) + [1] * len(answer)}
        for prompt, answer in pairs
    ]
    with student.options() as options:
        config = SFTConfig(
            max_steps=steps or -1,
            gradient_accumulation_steps=batch,
            learning_rate=rate,
            max_length=None,
            completion_only_loss=True,
            **options,
        )
        trainer = SFTTrainer(
            student.model,
            args=config,
            train_dataset=Dataset.from_list(examples),
            processing_class=student.tokenizer,
            peft_config=student.lora(),
        )
        student.train(trainer, out)
