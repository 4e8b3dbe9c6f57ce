# The least quantity for each discount, in percent. The largest comes first.
TIERS = [(100, 25), (10, 10)]


def discount_percent(quantity):
    for least, percent in TIERS:
        if quantity > least:
            return percent
    return 0


def total_cents(unit_cents, quantity):
    return unit_cents * quantity * (100 - discount_percent(quantity)) // 100
