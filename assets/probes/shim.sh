# Sourced by the scripts that stand on PATH in front of node, python and the like. `NODE_OPTIONS=... jest` and
# `PYTHONPATH=src pytest` replace the variables that load the probes, and this is the last moment to add them again.
patchpilot_bin=${0%/*}
if [ -n "${PATCHPILOT_PROBES-}" ]; then . "$patchpilot_bin/../switches.sh"; fi

# Off PATH for good: the real program may be a version manager's shim, which would find this one again.
PATH=:$PATH:
while [ "${PATH#*:"$patchpilot_bin":}" != "$PATH" ]; do
  PATH=${PATH%%:"$patchpilot_bin":*}:${PATH#*:"$patchpilot_bin":}
done
PATH=${PATH#:}
PATH=${PATH%:}

# For runners that no variable can switch on. The script may change the arguments, or run the program itself and exit.
patchpilot_wrapper=$patchpilot_bin/../wrap/${0##*/}.sh
if [ -n "${PATCHPILOT_PROBES-}" ] && [ -f "$patchpilot_wrapper" ]; then . "$patchpilot_wrapper"; fi
exec "${0##*/}" "$@"
