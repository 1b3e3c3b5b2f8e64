"""Scoring a model on held-out rows: its loss on the teacher's answer, and its own answer."""

from collections.abc import Sequence
from copy import deepcopy
from os.path import commonprefix
from typing import Any

import torch

from remind.research.train.rows import Row
from remind.research.train.scores import Score
from remind.research.train.student import Student
from remind.research.train.wording import Sample, answer


def evaluate(student: Student, rows: Sequence[Row], answer_tokens: int) -> list[Score]:
    """Most of each prompt is the same, and is read only once. Answers are greedy."""
    model, prompts = student.model.eval(), [student.prompt(row) for row in rows]

    def tensor(tokens: Sequence[int]) -> Any:
        return torch.tensor([tokens], device=model.device)

    def read(tokens: Sequence[int], cache: Any, logits: int = 1) -> Any:
        cache = deepcopy(cache)
        return model(tensor(tokens), cache=cache, use_cache=True, logits_to_keep=logits)

    scores = []
    with torch.no_grad():
        shared = len(commonprefix([prompt[:-2] for prompt in prompts]))
        common = read(prompts[0][:shared], None).cache
        for row, prompt in zip(rows, prompts, strict=True):
            cache, wanted = read(prompt[shared:-1], common).cache, student.answer(row)
            logits = read([prompt[-1], *wanted[:-1]], cache, len(wanted)).logits[0].float()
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
            scores.append(Score(Sample(answer(row.output)).kind, sample, float(loss), len(wanted)))
    return scores
