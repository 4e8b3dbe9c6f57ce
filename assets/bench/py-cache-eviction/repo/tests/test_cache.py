import unittest

from cache import Cache


class CacheTest(unittest.TestCase):
    def test_evicts(self):
        cache = Cache(2)
        for key in "abc":
            cache.put(key, key.upper())
        self.assertEqual([cache.get(key) for key in "abc"], [None, "B", "C"])
