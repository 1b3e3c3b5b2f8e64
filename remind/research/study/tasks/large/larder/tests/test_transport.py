import unittest
from datetime import date

from larder.transport import calendar, fleet, routes


class TransportTest(unittest.TestCase):
    def test_easter(self):
        self.assertEqual([calendar.easter(2024), calendar.easter(2025)], [date(2024, 3, 31), date(2025, 4, 20)])

    def test_christmas_on_a_weekend_moves(self):
        self.assertLessEqual({date(2021, 12, 27), date(2021, 12, 28)}, calendar.holidays(2021))

    def test_a_route_skips_holidays(self):
        self.assertEqual(routes.get(1).first_run_after(date(2024, 3, 28)), date(2024, 4, 3))

    def test_the_first_fill_is_not_a_cost(self):
        history = [fleet.Fill("2024-01-01", 1000, 60, 9000), fleet.Fill("2024-01-08", 1400, 56, 8000)]
        self.assertEqual(fleet.pence_a_mile(history), 20)
