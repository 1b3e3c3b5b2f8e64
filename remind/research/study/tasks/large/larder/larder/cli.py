"""The command line. Each command imports only what it needs."""

import argparse
import sys
from importlib import import_module

from larder.core.errors import LarderError

COMMANDS = {
    "account": ("sales.accounts:describe", ["code"], "show an account"),
    "product": ("catalog.products:describe", ["sku"], "show a product"),
    "search": ("catalog.search:listing", ["words"], "find products"),
    "order": ("sales.orders:describe", ["number"], "show an order"),
    "receive": ("sales.uploads:receive", ["file"], "enter an uploaded order"),
    "paperwork": ("depot.paperwork:render", ["number"], "print the depot's papers for an order"),
    "reorder": ("depot.replenish:listing", [], "list what to buy"),
    "invoice": ("billing.invoices:render", ["number"], "print an invoice"),
    "statement": ("billing.statements:render", ["code"], "print a statement"),
    "aged": ("billing.ageing:listing", [], "list debts by age"),
    "nightly": ("jobs.nightly:run", [], "queue tomorrow's printing"),
    "prices": ("catalog.tills:export", [], "write the tills' price file"),
    "publish": ("jobs.marketplace:publish", [], "update the marketplace"),
    "figures": ("jobs.figures:show", ["name"], "run a query from analytics/"),
    "supplier": ("purchasing.suppliers:describe", ["key"], "show a supplier"),
    "proposals": ("purchasing.proposals:listing", [], "draft today's purchases"),
    "goods-in": ("purchasing.goods_in:book", ["file"], "book a delivery into stock"),
    "demand": ("purchasing.demand:listing", [], "list minimums that are too low"),
    "margins": ("purchasing.margins:listing", [], "list thin margins"),
    "run-sheet": ("transport.run_sheets:render", ["route"], "print a driver's stops"),
    "fleet": ("transport.fleet:listing", [], "show the vans' running costs"),
    "bank": ("billing.bank:enter", ["file"], "enter payments"),
    "reminder": ("billing.reminders:render", ["code"], "print a letter about a debt"),
    "rebates": ("billing.rebates:listing", ["year"], "list a year's rebates"),
    "substitutes": ("catalog.substitutes:listing", ["sku"], "list similar products"),
    "reprice": ("catalog.repricing:apply", ["name", "change"], "change a family's prices"),
    "calls": ("sales.calls:listing", [], "list customers to ring"),
    "count-sheet": ("depot.counting:sheet", ["week"], "print a week's stock count"),
    "count": ("depot.counting:correct", ["sku", "units"], "correct a stock level"),
    "recall": ("depot.recalls:listing", ["sku", "since"], "list who received a product"),
    "integrity": ("jobs.integrity:run", [], "check the records"),
}


def main(argv=None):
    parser = argparse.ArgumentParser(prog="larder")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (_, arguments, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        for argument in arguments:
            command.add_argument(argument)
    args = parser.parse_args(argv)
    target, arguments, _ = COMMANDS[args.command]
    module, function = target.split(":")
    run = getattr(import_module(f"larder.{module}"), function)
    try:
        print(run(*(getattr(args, argument) for argument in arguments)))
    except LarderError as error:
        print(f"larder: {error}", file=sys.stderr)
        return error.status
    return 0
