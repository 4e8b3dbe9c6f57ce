"""Calls a Python function once for each input. Arguments: the folder of cases, their number, the file, the name."""

import dataclasses
import functools
import importlib
import inspect
import json
import sys
import traceback
from pathlib import Path

CANNOT_CALL = 78


def load(path):
    root = path.parent
    while (root / "__init__.py").exists() and root != Path.cwd():
        root = root.parent
    # A folder with no __init__.py may be a package all the same, or hold modules that import each other by name.
    roots = [Path.cwd(), root] if root == path.parent else [root, Path.cwd()]
    sys.path[:1] = map(str, roots)
    parts = path.with_suffix("").relative_to(roots[0]).parts
    return importlib.import_module(".".join(part for part in parts if part != "__init__"))


def call(function, value):
    result = function(value)
    if not inspect.iscoroutine(result):
        return result
    import asyncio

    return asyncio.run(result)


def as_json(value):
    try:
        return json.dumps(value, allow_nan=False, default=dataclasses.asdict)
    except (TypeError, ValueError):
        return "(%r)" % (value,)


def main(folder, count, path, name):
    module = load(Path.cwd() / path)
    function = functools.reduce(lambda owner, part: getattr(owner, part, None), name.split("."), module)
    if not callable(function):
        print("%s has no function %s." % (path, name))
        sys.exit(CANNOT_CALL)
    for number in range(int(count)):
        value = json.loads(Path(folder, "in", str(number)).read_bytes())
        try:
            kind, text = "value", as_json(call(function, value))
        except Exception as error:
            kind, text = "error", "".join(traceback.format_exception_only(type(error), error))
        Path(folder, "%d.%s" % (number, kind)).write_bytes(text.encode("utf-8", "replace"))


main(*sys.argv[1:])
