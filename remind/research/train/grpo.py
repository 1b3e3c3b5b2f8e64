"""Tune when a model gives reminders. Each GRPO step compares several reviews of one input."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from remind.research.train.dataset import TrainingRow
from remind.research.train.review_format import prompt
from remind.research.train.reward import Reward
from remind.research.train.student import Student


def tune(
    student: Student,
    rows: Sequence[TrainingRow],
    reward: Reward,
    out: Path,
    *,
    steps: int | None,
    samples: int,
    rate: float,
    answer_tokens: int,
) -> None:
    """Train for `steps` steps, by default one epoch, and save the merged model to `out`."""

    def task_reward(completion_ids: list[list[int]], row: list[int], **_: Any) -> list[float]:
        (number,) = set(row)
        return reward(rows[number], [student.sample(tokens) for tokens in completion_ids])

    examples = [{"prompt": prompt(row.input), "row": number} for number, row in enumerate(rows)]
    with student.options() as options:
        config = GRPOConfig(
            max_steps=steps or -1,
            num_generations=samples,
            gradient_accumulation_steps=samples,
            learning_rate=rate,
            max_completion_length=answer_tokens,
            scale_rewards="none",  # Scaling would make a small cost as large as a failure.
            **options,
        )
        trainer = GRPOTrainer(
            student.model,
            reward_funcs=task_reward,
            args=config,
            train_dataset=Dataset.from_list(examples),
            processing_class=student.tokenizer,
            peft_config=student.lora(),
        )
        student.train(trainer, out)
