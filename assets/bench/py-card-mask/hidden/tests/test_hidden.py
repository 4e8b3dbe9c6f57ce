import unittest

from cards import digits_of, mask


class CardsTest(unittest.TestCase):
    def test_digits(self):
        self.assertEqual(digits_of("12 34-5"), "12345")

    def test_mask(self):
        self.assertEqual(mask("4242 4242 4242 4242"), "************4242")

    def test_last_digits(self):
        self.assertEqual(mask("1234567890123456"), "************3456")
        self.assertEqual(mask("3700 123456 78901"), "***********8901")
