from dataclasses import dataclass, field
from enum import IntEnum


class State(IntEnum):
    PLACED = 10
    PICKING = 20
    PACKED = 30
    DISPATCHED = 40
    DELIVERED = 50


@dataclass
class Account:
    code: str
    name: str
    town: str
    route: int = 1


@dataclass
class Product:
    sku: str
    name: str
    price: int
    vat: str = "zero"
    shelf: str = "A01"
    allergens: list = field(default_factory=list)


@dataclass
class Line:
    sku: str
    quantity: int
    price: int
    vat_rate: int = 0


@dataclass
class Order:
    number: str
    account: str
    placed: str
    state: State
    lines: list

    def __post_init__(self):
        self.state = State(self.state)
        self.lines = [Line(**line) if isinstance(line, dict) else line for line in self.lines]


@dataclass
class Payment:
    account: str
    received: str
    amount: int


@dataclass
class Stock:
    sku: str
    units: int
    minimum: int


COLLECTIONS = {
    "accounts": Account,
    "products": Product,
    "orders": Order,
    "payments": Payment,
    "stock": Stock,
}
