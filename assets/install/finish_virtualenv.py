# Let the virtualenv move with the workspace, so that a copy of both imports its own source.
import os, pathlib, re, sys, sysconfig
from importlib.util import find_spec

folder = pathlib.Path(sys.argv[1]).resolve()
packages = pathlib.Path(sysconfig.get_path("purelib")).resolve()
workspace = re.escape(os.getcwd())
way_back = os.path.relpath(os.getcwd(), str(packages))


def rewrite(paths, pattern, replacement):
    for path in paths:
        if path.is_file() and not path.is_symlink():
            old = path.read_bytes()
            new = re.sub(os.fsencode(pattern), os.fsencode(replacement), old)
            if new != old:
                path.write_bytes(new)


rewrite(packages.glob("*.pth"), r"(?m)^%s(?=/|$)" % workspace, way_back)
rewrite(
    packages.glob("_*.py"),
    r"""(['"])%s(?=/|\1)""" % workspace,
    r"__import__('os').path.normpath(__file__ + '/../%s') + \1" % way_back,
)
rewrite(folder.glob("bin/*"), r"\A#!(/bin/sh\n'''exec' )?.*/%s/bin/python.*(\n' ''')?" % re.escape(folder.name), "#!/usr/bin/env python3")

# The image's own launchers would start its Python, which does not see what is installed here.
for module in ("pytest", "coverage", "pip"):
    launcher = folder / "bin" / module
    if find_spec(module) and not launcher.exists():
        launcher.write_text('#!/bin/sh\nexec python3 -m %s "$@"\n' % module)
        launcher.chmod(0o755)
