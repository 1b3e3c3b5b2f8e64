"""A complete tool in one file. `test_tools.py` copies it among the built-in tools."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from remind.agent.tool import Tool
from remind.core.actions import Outcome
from remind.core.errors import RemindError


@dataclass(frozen=True)
class Item:
    name: Annotated[str, Meta(description="What to order")]
    size: Literal["large", "small"] | None = None


@dataclass(frozen=True)
class OrderInput:
    items: list[Item]


class Order(Tool[OrderInput]):
    name = "order"
    description = "Order drinks."
    input_type = OrderInput
    kind = "other"

    def summarise(self, input):
        return "order " + " and ".join(item.name for item in input.items)

    def judge(self, input, context):
        return context.policy.judge_external(self.name, "it spends money")

    def run(self, input, context):
        if any(item.name == "mead" for item in input.items):
            raise RemindError("Error: there is no mead.")
        return Outcome(f"Ordered {len(input.items)}.", exit_code=0)


TOOL = Order()
