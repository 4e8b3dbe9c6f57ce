# Make a virtualenv that also sees the image's packages.
import glob, subprocess, sys, sysconfig, venv

folder = sys.argv[1]
venv.create(folder, system_site_packages=True, symlinks=True)
if sys.prefix != sys.base_prefix:
    # They are in a virtualenv themselves. The name sorts last, so the project's editable install comes first.
    with open(glob.glob(glob.escape(folder) + "/lib/*/site-packages")[0] + "/~image.pth", "w") as file:
        file.write("import site; site.addsitedir(%r)\n" % sysconfig.get_path("purelib"))

python = folder + "/bin/python"
if subprocess.call([python, "-c", "import pip"], stderr=subprocess.DEVNULL):
    sys.exit(subprocess.call([python, "-m", "ensurepip", "--default-pip"]))
