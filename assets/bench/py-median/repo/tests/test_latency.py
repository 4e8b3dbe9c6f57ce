import unittest

from latency import median, spread


class LatencyTest(unittest.TestCase):
    def test_median(self):
        self.assertEqual(median([1, 2, 3]), 2)
        self.assertEqual(median([1, 2, 3, 4]), 2.5)

    def test_spread(self):
        self.assertEqual(spread([4, 9, 1]), 8)
