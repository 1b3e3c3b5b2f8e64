from datetime import date

from larder.core import store
from larder.core.records import Stock
from larder.purchasing import goods_in, proposals, suppliers
from tests.support import LarderTest


class PurchasingTest(LarderTest):
    def setUp(self):
        super().setUp()
        store.save("stock", [Stock("P1", 5, 24), Stock("P3", 50, 12)])

    def test_only_what_is_short_is_proposed(self):
        [proposal] = proposals.build()
        self.assertEqual([(product.sku, count) for product, count in proposal.cases], [("P1", 2)])

    def test_a_delivery_waits_for_the_suppliers_day(self):
        self.assertEqual(suppliers.get("humber").next_delivery(date(2024, 6, 3)), date(2024, 6, 12))

    def test_damaged_units_are_not_booked(self):
        advice = self.home / "advice.csv"
        advice.write_text("sku,cases,damaged\nP1,2,3\n")
        goods_in.book(advice)
        self.assertEqual(store.load("stock")[0].units, 26)
