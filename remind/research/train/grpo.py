"""Tuning when a model speaks: each step compares several reviews of one moment in an episode."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from remind.research.train.reward import Reward
from remind.research.train.rows import Row
from remind.research.train.student import Student
from remind.research.train.wording import prompt


def tune(
    student: Student,
    rows: Sequence[Row],
    reward: Reward,
    out: Path,
    *,
    steps: int | None,
    samples: int,
    rate: float,
    answer_tokens: int,
) -> None:
    """Train for `steps` or else one pass, and save the merged model."""

    def checker(completion_ids: list[list[int]], row: list[int], **_: Any) -> list[float]:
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
            scale_rewards="none",  # Scaled, a small cost would weigh as much as a lost episode.
            **options,
        )
        trainer = GRPOTrainer(
            student.model,
            reward_funcs=checker,
            args=config,
            train_dataset=Dataset.from_list(examples),
            processing_class=student.tokenizer,
            peft_config=student.lora(),
        )
        student.train(trainer, out)
