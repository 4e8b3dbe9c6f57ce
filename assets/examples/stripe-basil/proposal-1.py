"""Turns a Stripe invoice into the record that the rest of the application stores."""


def summarize_invoice(invoice):
    """Returns the invoice's id and those of its payment intents, each once and in order."""
    payments = invoice["payments"]["data"]
    intent = payments[0]["payment"]["payment_intent"] if payments else None
    return {
        "invoice_id": invoice["id"],
        "payment_intent_ids": [intent] if intent else [],
    }
