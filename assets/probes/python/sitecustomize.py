"""Every Python process loads this. It waits for unittest to be imported, which has no plugins of its own."""

import os
import sys


class UnittestWatcher(object):
    def find_spec(self, name, path=None, target=None):
        if name != "unittest":
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is not None and hasattr(spec.loader, "path"):
            execute = spec.loader.exec_module

            def execute_and_attach(module):
                execute(module)
                probe = {"__name__": "patchpilot_unittest"}
                # Not imported: the program may have replaced sys.path by now.
                source = os.path.join(FOLDER, "patchpilot_unittest.py")
                exec(compile(spec.loader.get_data(source), source, "exec"), probe)

            spec.loader.exec_module = execute_and_attach
        return spec


def load_hidden_namesake():
    """The system may have a sitecustomize too, further along the path."""
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec(__name__, [entry for entry in sys.path if os.path.abspath(entry) != FOLDER])
    if spec is not None and spec.origin:
        exec(spec.loader.get_code(__name__), {"__name__": __name__, "__file__": spec.origin})


FOLDER = os.path.dirname(os.path.abspath(__file__))
if sys.version_info >= (3, 5):
    if "PATCHPILOT_PROBES" in os.environ:
        sys.meta_path.insert(0, UnittestWatcher())
    # One that comes earlier and passes the turn on, as this does, must not be started again.
    if not hasattr(sys, "patchpilot_customized"):
        sys.patchpilot_customized = True
        load_hidden_namesake()
