"""Turns a Stripe invoice into the record that the rest of the application stores."""


def summarize_invoice(invoice):
    """Returns the invoice's id and those of its payment intents, each once and in order."""

    def field(container, name):
        return container.get(name) if isinstance(container, dict) else None

    entries = field(invoice.get("payments"), "data")
    ids = []
    for entry in entries if isinstance(entries, list) else []:
        payment = field(entry, "payment")
        if field(payment, "type") != "payment_intent":
            continue
        intent = payment.get("payment_intent")
        intent_id = field(intent, "id") or intent
        if isinstance(intent_id, str) and intent_id not in ids:
            ids.append(intent_id)
    return {"invoice_id": invoice["id"], "payment_intent_ids": ids}
