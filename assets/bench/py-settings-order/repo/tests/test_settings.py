import unittest

from merging import merge
from settings import load


class SettingsTest(unittest.TestCase):
    def test_defaults(self):
        self.assertEqual(load({})["theme"], "light")

    def test_merge(self):
        self.assertEqual(merge({"a": {"b": 1}}, {"a": {"b": 2}}), {"a": {"b": 2}})
