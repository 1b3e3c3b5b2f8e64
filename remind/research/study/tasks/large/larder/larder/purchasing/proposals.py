"""Turn the depot's shortfalls into a proposed purchase for each supplier."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from larder.catalog import products
from larder.core import layout
from larder.core.money import percent, pounds
from larder.depot import replenish
from larder.purchasing import suppliers


@dataclass
class Proposal:
    supplier: suppliers.Supplier
    cases: list

    @property
    def cost(self):
        retail = sum(product.price * count * replenish.CASE for product, count in self.cases)
        return percent(retail, self.supplier.cost_percent)

    @property
    def short_by(self):
        return max(0, self.supplier.minimum - self.cost)


def build():
    catalog, wanted = products.by_sku(), defaultdict(list)
    for sku, count in replenish.shortfalls():
        wanted[suppliers.cheapest(catalog[sku])].append((catalog[sku], count))
    proposals = [Proposal(supplier, cases) for supplier, cases in wanted.items()]
    return sorted(proposals, key=lambda proposal: proposal.supplier.name)


def compose(proposal, today):
    lines = layout.heading(proposal.supplier.name)
    lines += [layout.row(product.name, f"{count} cases") for product, count in proposal.cases]
    lines.append(layout.rule())
    lines.append(layout.row("Estimated cost", pounds(proposal.cost)))
    if proposal.short_by:
        lines.append(layout.row("Below their minimum by", pounds(proposal.short_by)))
    else:
        lines.append(layout.row("Would arrive", proposal.supplier.next_delivery(today)))
    return layout.page(lines)


def listing():
    return "\n".join(compose(proposal, date.today()) for proposal in build())
