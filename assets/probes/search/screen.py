"""Takes the place of a test run, once its tests are loaded. It traces them, or tries edits against them.

Each try is a fork, in which the edited functions get new code. No file changes, so no .pyc can go stale.
"""

import gc
import json
import os
import resource
import signal
import sys
import time
import types

PASSED, FAILED, UNDECIDED, SKIPPED = 0, 1, 2, 3
OUTCOMES = {PASSED: "passed", FAILED: "failed", UNDECIDED: "undecided", -signal.SIGPROF: "hung", -signal.SIGALRM: "hung"}
SPARE_BYTES = 1 << 30
# Taken now, because tests replace these with fakes.
leave, set_timer, clock, cpu_clock, open_file = os._exit, signal.setitimer, time.monotonic, time.process_time, open


class Search(object):
    """Each test is its file, its titles, and a function that runs it and gives PASSED, FAILED or SKIPPED."""

    def __init__(self, folder):
        self.folder = folder
        with open(folder + "/job.json", encoding="utf-8") as job:
            self.job = json.load(job)
        self.root = os.path.realpath(os.environ["PATCHPILOT_TREE"]) + "/"

    def run(self, tests):
        self.deadline = clock() + self.job["seconds"]
        named = {"%s::%s" % (self.relative(file), " > ".join(titles)): run for file, titles, run in tests}
        # A collection in a fork would copy every page.
        getattr(gc, "freeze", gc.disable)()
        (self.screen if "edits" in self.job else self.trace)(named)

    def relative(self, file):
        return os.path.relpath(os.path.realpath(file), self.root)

    def write(self, line):
        with open_file(self.folder + "/results", "a") as results:
            results.write(line + "\n")

    def trace(self, tests):
        seconds = 1
        for name in sorted(tests, key=lambda name: name.split("::")[0] not in self.job["first"]):
            if clock() < self.deadline and in_fork(self.trace_test, name, tests[name], seconds) == UNDECIDED:
                # One hang is seldom alone.
                seconds = 0.2

    def trace_test(self, name, run, seconds):
        lines, started = {}, cpu_clock()

        def on_line(frame, _event, _argument):
            lines[frame.f_code.co_filename].add(frame.f_lineno)
            return on_line

        def on_call(frame, _event, _argument):
            file = frame.f_code.co_filename
            if file not in lines:
                is_own = os.path.realpath(file).startswith(self.root) and "-packages/" not in file and file[:1] != "<"
                lines[file] = set() if is_own else None
            return None if lines[file] is None else on_line

        def finish(status):
            sys.settrace(None)
            limit(0)
            own = {self.relative(file): sorted(hit) for file, hit in lines.items() if hit}
            timing = {"seconds": cpu_clock() - started, "wasStopped": status == UNDECIDED}
            if status != SKIPPED:
                self.write(json.dumps(dict(timing, id=name, hasFailed=status != PASSED, lines=own)))
            leave(status)

        # The handler may be called with the stack nearly full.
        for timer in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(timer, lambda *_: (sys.setrecursionlimit(sys.getrecursionlimit() + 200), finish(UNDECIDED)))
        limit(seconds)
        sys.settrace(on_call)
        finish(run())

    def screen(self, tests):
        stages = [[(tests[name], seconds) for name, seconds in stage if name in tests] for stage in self.job["stages"]]
        modules = {path: Module(self.root + path) for path in {edit["path"] for edit in self.job["edits"]}}
        last = len(self.job["edits"])
        for index, edit in enumerate(self.job["edits"]):
            if index > last or clock() > self.deadline:
                return
            outcome = self.outcome_of(modules[edit["path"]], edit, stages)
            self.write("%d %s" % (index, outcome))
            if outcome == "passed":
                last = min(last, index + self.job["lookahead"])

    def outcome_of(self, module, edit, stages):
        trust = 0
        for tests in stages:
            status = in_fork(self.try_edit, module, edit, tests, trust)
            if status != PASSED:
                return OUTCOMES.get(status, "failed")
            trust += len(tests)
        return "passed"

    def try_edit(self, module, edit, tests, trust):
        if not tests or not module.take(edit):
            return UNDECIDED
        for passed, (run, seconds) in enumerate(tests, trust):
            # A right answer may take far longer than the wrong one did, and each test that passes earns more trust.
            limit(self.job["patience"] * (0.05 * min(passed + 1, 8) ** 2 + 2 * seconds))
            if run() != PASSED:
                return FAILED
        return PASSED


class Module(object):
    def __init__(self, path):
        with open(path, "rb") as file:
            self.path, self.source = path, file.read()
        self.code = compile(self.source, path, "exec", dont_inherit=True)
        self.functions = {}
        name = os.path.basename(path)
        for function in ALIVE:
            file = function.__code__.co_filename
            if file.endswith(name) and os.path.realpath(file) == path:
                self.functions.setdefault(function.__code__, []).append(function)

    def take(self, edit):
        """False if no loaded function can be given the edit."""
        source = self.source[: edit["start"]] + edit["to"].encode("latin-1") + self.source[edit["end"] :]
        edited = compile(source, self.path, "exec", dont_inherit=True)
        swaps = [(one, new) for old, new in pairs(self.code, edited) for one in self.functions.get(old, ())]
        if any(function.__code__.co_freevars != code.co_freevars for function, code in swaps):
            return False
        for function, code in swaps:
            function.__code__ = code
        return bool(swaps)


def pairs(old, new):
    """Each piece of code inside `old` that differs from its counterpart, with that."""
    counterparts = [code for code in new.co_consts if isinstance(code, types.CodeType)]
    for code in old.co_consts:
        namesakes = [other for other in counterparts if other.co_name == getattr(code, "co_name", None)]
        if namesakes:
            counterparts.remove(namesakes[0])
            if code != namesakes[0]:
                yield code, namesakes[0]
                yield from pairs(code, namesakes[0])


def limit(seconds):
    """Counted on the processor, so that a busy machine does not look like a hang."""
    set_timer(signal.ITIMER_PROF, seconds)
    set_timer(signal.ITIMER_REAL, seconds and 2 + 10 * seconds)


def limit_memory():
    try:
        with open("/proc/self/statm") as sizes:
            most = int(sizes.read().split()[0]) * resource.getpagesize() + SPARE_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    except (OSError, ValueError):
        pass


def in_fork(work, *arguments):
    """What the work returns, or the signal that ended it, negated."""
    child = os.fork()
    if child == 0:
        status = FAILED
        try:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            limit_memory()
            status = work(*arguments)
        finally:
            leave(status)
    status = os.waitpid(child, 0)[1]
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


ALIVE = []


def take_over(folder, tests):
    ALIVE.extend(some for some in gc.get_objects() if type(some) is types.FunctionType)
    Search(folder).run(tests)
    leave(0)


def for_pytest(folder, config):
    """The plugin. It makes no report of a failure, which would take far longer than the test."""
    import pytest
    from _pytest.runner import CallInfo

    def run(item, following):
        steps = (
            ("setup", lambda: item.ihook.pytest_runtest_setup(item=item)),
            ("call", lambda: item.ihook.pytest_runtest_call(item=item)),
            ("teardown", lambda: item.ihook.pytest_runtest_teardown(item=item, nextitem=following)),
        )
        for when, step in steps:
            error = CallInfo.from_call(step, when).excinfo
            if error:
                is_expected = error.errisinstance(pytest.skip.Exception) or item.get_closest_marker("xfail")
                return SKIPPED if is_expected else FAILED
        return PASSED

    def describe(item):
        names, bracket, parameters = item.nodeid.partition("::")[2].partition("[")
        titles = (names.replace("::", "\0") + bracket + parameters).split("\0")
        return str(getattr(item, "path", None) or item.fspath), titles, lambda: run(item, None)

    class Plugin(object):
        @pytest.hookimpl(tryfirst=True)
        def pytest_runtestloop(self, session):
            take_over(folder, [describe(item) for item in session.items])

    config.option.dist = "no"
    return Plugin()


def for_unittest(folder, tests, place_of):
    import unittest

    def run(test):
        result = unittest.TestResult()
        result._exc_info_to_string = lambda *_: ""
        unittest.TestSuite([test]).run(result)
        return FAILED if not result.wasSuccessful() else SKIPPED if result.skipped else PASSED

    places = [(place_of(test), test) for test in tests]
    take_over(folder, [(place["file"], place["titles"], lambda test=test: run(test)) for place, test in places])
