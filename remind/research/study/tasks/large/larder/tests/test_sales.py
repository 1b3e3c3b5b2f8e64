from larder.core.errors import InvalidInput, NotAllowed, NotFound
from larder.core.records import State
from larder.sales import accounts, orders, uploads
from tests.support import LarderTest


class SalesTest(LarderTest):
    def test_accounts_are_found_by_code(self):
        self.assertEqual(accounts.get("DELI01").town, "Leeds")
        self.assertRaises(NotFound, accounts.get, "NONE01")

    def test_an_order_advances_until_delivered(self):
        number = orders.place("CAFE01", [("P1", 2)]).number
        for _ in range(4):
            orders.advance(number)
        self.assertEqual(orders.get(number).state, State.DELIVERED)
        self.assertRaises(NotAllowed, orders.advance, number)

    def test_an_upload_becomes_an_order(self):
        file = self.home / "upload.json"
        file.write_text('{"account": "CAFE01", "items": [{"sku": "P2", "units": 3}]}')
        self.assertEqual(uploads.receive(file), "Entered SO10001")

    def test_an_upload_needs_items(self):
        self.assertRaises(InvalidInput, uploads.parse, '{"account": "CAFE01"}')
