from merging import merge

DEFAULTS = {"theme": "light", "editor": {"tabs": 4, "wrap": False}}


def load(saved):
    return merge(saved, DEFAULTS)
