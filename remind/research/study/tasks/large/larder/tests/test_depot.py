from larder.depot import paperwork
from larder.sales import orders
from tests.support import LarderTest


class DepotTest(LarderTest):
    def setUp(self):
        super().setUp()
        number = orders.place("CAFE01", [("P3", 1), ("P1", 2), ("P2", 3)]).number
        self.pages = paperwork.render(number).split("\f")

    def test_pickers_walk_the_aisles_in_order(self):
        self.assertEqual([row[:3] for row in self.pages[0].splitlines()[2:]], ["A07", "B02", "E01"])

    def test_the_delivery_note_comes_last(self):
        self.assertIn("Received by", self.pages[-1])
