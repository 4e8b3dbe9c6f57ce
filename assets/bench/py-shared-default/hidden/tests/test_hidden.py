import unittest

from tickets import Ticket


class TicketTest(unittest.TestCase):
    def test_labels_once(self):
        ticket = Ticket("Slow", ["bug"])
        ticket.label("bug")
        ticket.label("db")
        self.assertEqual(str(ticket), "Slow [bug] [db]")

    def test_own_labels(self):
        first = Ticket("One")
        first.label("urgent")
        self.assertEqual(str(Ticket("Two")), "Two")
        self.assertEqual(str(first), "One [urgent]")
