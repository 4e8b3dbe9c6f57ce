import unittest

from pricing import total_cents


class PricingTest(unittest.TestCase):
    def test_small_order(self):
        self.assertEqual(total_cents(200, 3), 600)

    def test_large_order(self):
        self.assertEqual(total_cents(100, 20), 1800)

    def test_edges(self):
        totals = [total_cents(100, quantity) for quantity in (9, 10, 99, 100)]
        self.assertEqual(totals, [900, 900, 8910, 7500])
