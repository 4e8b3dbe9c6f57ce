import unittest

from merging import merge
from settings import load


class SettingsTest(unittest.TestCase):
    def test_defaults(self):
        self.assertEqual(load({})["theme"], "light")

    def test_merge(self):
        self.assertEqual(merge({"a": {"b": 1}}, {"a": {"b": 2}}), {"a": {"b": 2}})

    def test_saved_wins(self):
        loaded = load({"theme": "dark", "editor": {"tabs": 2}, "font": "mono"})
        self.assertEqual(loaded, {"theme": "dark", "editor": {"tabs": 2, "wrap": False}, "font": "mono"})
