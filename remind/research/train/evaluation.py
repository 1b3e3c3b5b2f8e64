"""Evaluate a model on held-out rows: its loss on the teacher's answer, and its own answer."""

from collections.abc import Sequence
from copy import deepcopy
from os.path import commonprefix
from typing import Any

import torch

from remind.research.train.dataset import TrainingRow
from remind.research.train.review_format import ReviewSample, answer
from remind.research.train.scores import ReviewScore
from remind.research.train.student import Student


def evaluate(
    student: Student, rows: Sequence[TrainingRow], answer_tokens: int
) -> list[ReviewScore]:
    """Score each row with greedy decoding. The prompts' common prefix is computed once."""
    model, prompts = student.model.eval(), [student.prompt(row) for row in rows]

    def tensor(tokens: Sequence[int]) -> Any:
        return torch.tensor([tokens], device=model.device)

    def forward(tokens: Sequence[int], cache: Any, logits: int = 1) -> Any:
        cache = deepcopy(cache)
        return model(tensor(tokens), cache=cache, use_cache=True, logits_to_keep=logits)

    scores = []
    with torch.no_grad():
        shared = len(commonprefix([prompt[:-2] for prompt in prompts]))
        common = forward(prompts[0][:shared], None).cache
        for row, prompt in zip(rows, prompts, strict=True):
            cache, wanted = forward(prompt[shared:-1], common).cache, student.answer(row)
            logits = forward([prompt[-1], *wanted[:-1]], cache, len(wanted)).logits[0].float()
            loss = torch.nn.functional.cross_entropy(logits, tensor(wanted)[0], reduction="sum")
            written = model.generate(
                tensor(prompt),
                attention_mask=tensor([1] * len(prompt)),
                cache=cache,
                use_cache=True,
                max_new_tokens=answer_tokens,
                do_sample=False,
                eos_token_id=student.tokenizer.eos_token_id,
            )
            sample = student.sample(written[0, len(prompt) :].tolist())
            scores.append(
                ReviewScore(ReviewSample(answer(row.output)).kind, sample, float(loss), len(wanted))
            )
    return scores
