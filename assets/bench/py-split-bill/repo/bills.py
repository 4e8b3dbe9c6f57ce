def with_tip(cents, percent):
    return cents + round(cents * percent / 100)


def split(cents, people):
    if people < 1:
        raise ValueError("nobody to pay")
    return [cents // people] * people
