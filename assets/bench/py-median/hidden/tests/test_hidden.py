import unittest

from latency import median, spread


class LatencyTest(unittest.TestCase):
    def test_median(self):
        self.assertEqual(median([1, 2, 3]), 2)
        self.assertEqual(median([1, 2, 3, 4]), 2.5)

    def test_spread(self):
        self.assertEqual(spread([4, 9, 1]), 8)

    def test_any_order(self):
        self.assertEqual(median([30, 10, 20]), 20)
        self.assertEqual(median([9, 1, 7, 3, 5]), 5)
        self.assertEqual(median([8, 2, 100, 4]), 6)

    def test_input_is_kept(self):
        values = [3, 1, 2]
        median(values)
        self.assertEqual(values, [3, 1, 2])
