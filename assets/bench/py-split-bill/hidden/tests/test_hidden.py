import unittest

from bills import split, with_tip


class BillsTest(unittest.TestCase):
    def test_even(self):
        self.assertEqual(split(900, 3), [300, 300, 300])

    def test_tip(self):
        self.assertEqual(with_tip(1000, 15), 1150)

    def test_nobody(self):
        self.assertRaises(ValueError, split, 100, 0)

    def test_odd_cents(self):
        self.assertEqual(split(1000, 3), [334, 333, 333])
        self.assertEqual(split(1003, 4), [251, 251, 251, 250])
        self.assertEqual(split(2, 3), [1, 1, 0])
