from larder.billing import charges, statements
from larder.core.money import pounds
from larder.sales import orders
from tests.support import LarderTest


class BillingTest(LarderTest):
    def test_pounds(self):
        self.assertEqual([pounds(5), pounds(-1250)], ["0.05", "-12.50"])

    def test_vat_is_rounded(self):
        self.assertEqual(charges.vat(orders.place("CAFE01", [("P2", 1)])), 200)

    def test_only_small_orders_pay_for_delivery(self):
        self.assertGreater(charges.delivery(orders.place("CAFE01", [("P1", 1)])), 0)
        self.assertEqual(charges.delivery(orders.place("CAFE01", [("P1", 20)])), 0)

    def test_an_order_is_owed_once_dispatched(self):
        number = orders.place("CAFE01", [("P1", 20)]).number
        self.assertNotIn("240.00", statements.render("CAFE01"))
        for _ in range(3):
            orders.advance(number)
        self.assertIn("240.00", statements.render("CAFE01"))
