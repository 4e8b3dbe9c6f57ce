VISIBLE = 4


def digits_of(number):
    return "".join(character for character in number if character.isdigit())


def mask(number):
    digits = digits_of(number)
    return "*" * (len(digits) - VISIBLE) + digits[:VISIBLE]
