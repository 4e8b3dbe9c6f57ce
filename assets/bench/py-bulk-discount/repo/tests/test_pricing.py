import unittest

from pricing import total_cents


class PricingTest(unittest.TestCase):
    def test_small_order(self):
        self.assertEqual(total_cents(200, 3), 600)

    def test_large_order(self):
        self.assertEqual(total_cents(100, 20), 1800)
