"""A pytest plugin that writes each result as it comes, so that a hang or a crash keeps what had finished.

It runs in the repository's interpreter, so it keeps to what old versions of Python and pytest have.
PYTEST_DONT_REWRITE spares each run the rewriting of its asserts.
"""

import os
import time
from json import dumps

import pytest

SWITCH = "PATCHPILOT_PROBES"
MAX_TEXT_LENGTH = 16000


def pytest_configure(config):
    # Unset while this run lasts: a runner that a test starts is that test's own business.
    folder = os.environ.pop(SWITCH, None)
    if folder or hasattr(config, "workerinput"):
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        config.option.tbstyle = "short"
    if folder:
        config.pluginmanager.register(Recorder(folder, config))
    search = folder and os.environ.pop("PATCHPILOT_SEARCH", None)
    if search and os.path.exists(search + "/screen.py"):
        screen = {}
        with open(search + "/screen.py") as source:
            exec(source.read(), screen)
        config.pluginmanager.register(screen["for_pytest"](search, config))


class Recorder(object):
    def __init__(self, folder, config):
        self.folder = folder
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.files = {}
        self.reports = {}
        name = "pytest.%d.%d.jsonl" % (time.time() * 1000, os.getpid())
        self.output = open(os.path.join(folder, "reports", name), "a")

    def pytest_unconfigure(self):
        self.output.close()
        os.environ[SWITCH] = self.folder

    def pytest_sessionstart(self):
        self.write(type="run")

    def pytest_collectstart(self, collector):
        self.remember_file(collector)
        if isinstance(collector, pytest.Module):
            self.write_about(collector.nodeid, type="begin")

    def pytest_collection_modifyitems(self, items):
        only = os.path.join(self.folder, "only")
        if os.path.exists(only):
            with open(only) as listing:
                chosen = set(listing.read().split("\n"))
            items[:] = [item for item in items if self.files.get(item.nodeid) in chosen]

    def pytest_itemcollected(self, item):
        self.remember_file(item)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        # pytest_collectreport is not called for a file of which only some tests were asked for.
        outcome = yield
        if outcome.excinfo is None and isinstance(collector, pytest.Module):
            self.write_about(collector.nodeid, type="collected")

    def pytest_collectreport(self, report):
        if not report.passed:
            self.write_result(report.nodeid, [report])

    def pytest_runtest_logstart(self, nodeid):
        self.write_about(nodeid, type="begin")

    def pytest_runtest_logreport(self, report):
        self.reports.setdefault(report.nodeid, []).append(report)
        if report.when not in ("setup", "call"):
            reports = self.reports.pop(report.nodeid)
            if not any(each.outcome == "rerun" for each in reports[-2:]):
                self.write_result(report.nodeid, reports)

    def remember_file(self, node):
        self.files[node.nodeid] = str(getattr(node, "path", None) or node.fspath)

    def write_result(self, nodeid, reports):
        errors = [describe(report) for report in reports if report.failed]
        self.write_about(nodeid, type="end", status="failed" if errors else status_of(reports), errors=errors[:10])

    def write_about(self, nodeid, **record):
        # Under xdist, other processes do the collecting.
        file = self.files.get(nodeid) or os.path.join(self.root, nodeid.split("::")[0])
        self.write(id=nodeid, file=file, **record)

    def write(self, **record):
        self.output.write(dumps(record) + "\n")
        self.output.flush()


def status_of(reports):
    """Of a test that did not fail. Subtests report before their test does, so the last call is the test's own."""
    calls = [report for report in reports if getattr(report, "when", None) == "call"]
    has_passed = calls and calls[-1].passed and not hasattr(calls[-1], "wasxfail")
    return "passed" if has_passed else "skipped"


def describe(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    text = report.longreprtext
    if len(text) > MAX_TEXT_LENGTH:
        text = text[: MAX_TEXT_LENGTH // 2] + "\n...\n" + text[-MAX_TEXT_LENGTH // 2 :]
    return {"text": text, "summary": crash.message[:200] if crash else "", "raisedIn": str(crash.path) if crash else ""}
