"""Has unittest, and the runners built on it, write each result as it comes, under the names that pytest would give."""

import os
import re
import sys
import traceback
import unittest
from json import dumps
from time import time

SWITCH = "PATCHPILOT_PROBES"
FOLDER = os.environ.get(SWITCH)
REPORT = "%s/reports/unittest.%d.%d.jsonl" % (FOLDER, time() * 1000, os.getpid())
MAX_TEXT_LENGTH = 16000
FOREIGN_FRAME = re.compile(r'  File "(<frozen |.*(lib/python\d|-packages/|patchpilot_unittest))')
UNEXPECTED_SUCCESS = (AssertionError, AssertionError("It passed, and was expected to fail."), None)
# Taken now, because tests replace these with fakes.
open_file, write_bytes, close_file, real_path = os.open, os.write, os.close, os.path.realpath


def write(**record):
    report = open_file(REPORT, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    write_bytes(report, (dumps(record) + "\n").encode())
    close_file(report)


def write_end(place, status, errors=()):
    """Each error is a heading, and what `sys.exc_info` gives."""
    text = "\n".join(heading + describe(*error) for heading, error in errors[:10])
    if len(text) > MAX_TEXT_LENGTH:
        text = text[: MAX_TEXT_LENGTH // 2] + "\n...\n" + text[-MAX_TEXT_LENGTH // 2 :]
    mistakes = {place_of_mistake(*error) for _, error in errors}
    write(type="end", status=status, message=text, mistakeIn=mistakes.pop() if len(mistakes) == 1 else None, **place)


def describe(*error):
    return "".join(part for part in traceback.format_exception(*error) if not FOREIGN_FRAME.match(part))


def place_of_mistake(_, error, trace):
    if isinstance(error, SyntaxError) and error.filename:
        return real_path(error.filename)
    if isinstance(error, NameError) and trace:
        return real_path(traceback.extract_tb(trace)[-1][0])
    return None


def place_of(test):
    doctest = getattr(test, "_dt_test", None)
    if doctest:
        return {"file": real_path(doctest.filename or ""), "titles": [doctest.name]}
    file = getattr(test, "_patchpilot_file", None) or getattr(sys.modules.get(type(test).__module__), "__file__", "")
    method = test.id() if isinstance(test, unittest.FunctionTestCase) else getattr(test, "_testMethodName", str(test))
    return {"file": real_path(file), "titles": [type(test).__name__, method]}


def tests_in(suite):
    return [test for part in suite for test in tests_in(part)] if isinstance(suite, unittest.BaseTestSuite) else [suite]


def keep_only(suite, files):
    if not isinstance(suite, unittest.BaseTestSuite):
        return place_of(suite)["file"] in files
    suite._tests = [part for part in suite if keep_only(part, files)]
    return True


def files_of_module(name):
    """For a package, the test files that its failure takes with it."""
    for path in (os.path.join(entry, *name.split(".")) for entry in sys.path):
        if os.path.isfile(path + ".py"):
            return [real_path(path + ".py")]
        if os.path.isfile(path + "/__init__.py"):
            found = (os.path.join(folder, file) for folder, _, files in os.walk(path) for file in files)
            return [real_path(file) for file in found if re.search(r"/(test[^/]*|[^/]*_test)\.py$", file)]
    return []


class Recorder(object):
    """Stands in for the suite, to listen to the result that the runner made for it."""

    def __init__(self, suite):
        self.suite = suite
        self.planned = [(type(test), place_of(test)) for test in tests_in(suite)]
        self.outcomes = {}

    def __getattr__(self, name):
        return getattr(self.suite, name)

    def __iter__(self):
        return iter(self.suite)

    def __call__(self, result):
        result.failfast = False
        listeners = {
            "startTest": self.begin,
            "stopTest": self.end,
            "addSuccess": lambda test: self.note(test, "passed"),
            "addSkip": lambda test, _: self.note(test, "skipped"),
            "addExpectedFailure": lambda test, _: self.note(test, "skipped"),
            "addUnexpectedSuccess": lambda test: self.note(test, "failed", UNEXPECTED_SUCCESS),
            "addError": lambda test, error: self.note(test, "failed", error),
            "addFailure": lambda test, error: self.note(test, "failed", error),
            "addSubTest": lambda test, part, error: self.note(test, "failed" if error else "passed", error, part),
        }
        for name, listener in listeners.items():
            if hasattr(result, name):
                setattr(result, name, both(listener, getattr(result, name)))
        return self.suite(result)

    def begin(self, test):
        if not stands_for_module(test):
            write(type="begin", **place_of(test))

    def note(self, test, status, error=None, subtest=None):
        errors = [("%s\n" % subtest if subtest else "", error)] if error else []
        if type(test).__name__ == "_ErrorHolder":
            return self.settle_fixture(test.description, status, errors)
        # A subtest that is skipped is reported in its own name.
        owner = test.test_case if type(test).__name__ == "_SubTest" else test
        statuses, known = self.outcomes.setdefault(id(owner), (set(), []))
        statuses.add(status)
        known.extend(errors)

    def end(self, test):
        statuses, errors = self.outcomes.pop(id(test), ((), []))
        if not stands_for_module(test):
            status = next((some for some in ("failed", "passed") if some in statuses), "skipped")
            write_end(place_of(test), status, errors)

    def settle_fixture(self, description, status, errors):
        """`setUpClass (module.Class)` speaks for the tests that it kept from running; a teardown, for their file."""
        hook, _, owner = description.rstrip(")").partition(" (")
        for kind, place in self.planned:
            if owner in (kind.__module__, "%s.%s" % (kind.__module__, kind.__qualname__)):
                write_end(place if hook.startswith("setUp") else dict(place, titles=[]), status, errors)


def stands_for_module(test):
    """The loader makes such a test of a module that it could not import, which `importing` has reported."""
    return type(test).__module__ == "unittest.loader"


def both(listener, method):
    def call(*arguments, **options):
        listener(*(arguments + tuple(options.values())))
        return method(*arguments, **options)

    return call


def importing(name, load):
    places = [{"file": file, "titles": []} for file in files_of_module(name)]
    for place in places:
        write(type="begin", **place)
    try:
        module = load()
    except BaseException as error:
        for place in places:
            write_end(place, "skipped" if isinstance(error, unittest.SkipTest) else "failed", [("", sys.exc_info())])
        raise
    for place in places:
        write(type="loaded", **place)
    return module


def replaces(owner):
    """Only while the switch is set: under pytest, or inside a test, unittest is that test's own business."""

    def replace(replacement):
        original = getattr(owner, replacement.__name__)

        def method(*arguments, **options):
            if FOLDER and SWITCH in os.environ:
                return replacement(original, *arguments, **options)
            return original(*arguments, **options)

        setattr(owner, replacement.__name__, method)

    return replace


@replaces(unittest.TestLoader)
def _get_module_from_name(original, loader, name):
    return importing(name, lambda: original(loader, name))


@replaces(unittest.TestLoader)
def loadTestsFromName(original, loader, name, module=None):
    """By itself, it gives up on every name at the first error that is not an ImportError."""
    parts = name.split(".")
    prefixes = [".".join(parts[:length]) for length in range(len(parts), 0, -1)] if module is None else []
    target = next(filter(files_of_module, prefixes), None)
    try:
        if target:
            importing(target, lambda: __import__(target))
    except unittest.SkipTest:
        return loader.suiteClass()
    except Exception as error:
        return loader.suiteClass([unittest.loader._FailedTest(name, error)])
    return original(loader, name, module)


@replaces(unittest.TestLoader)
def loadTestsFromModule(original, loader, module, **options):
    """A class that is imported into a test file counts as that file's."""
    suite = original(loader, module, **options)
    for test in tests_in(suite):
        if vars(module).get(type(test).__name__) is type(test):
            vars(test).setdefault("_patchpilot_file", getattr(module, "__file__", None))
    return suite


@replaces(unittest.TextTestRunner)
def run(original, runner, test):
    if os.path.exists(FOLDER + "/only"):
        with open(FOLDER + "/only") as listing:
            keep_only(test, set(listing.read().split("\n")))
    write(type="run")
    del os.environ[SWITCH]
    search = os.environ.pop("PATCHPILOT_SEARCH", None)
    if search and os.path.exists(search + "/screen.py"):
        screen = {}
        with open(search + "/screen.py") as source:
            exec(source.read(), screen)
        screen["for_unittest"](search, tests_in(test), place_of)
    try:
        return original(runner, Recorder(test))
    finally:
        os.environ[SWITCH] = FOLDER
