# Sourced before a test command, with PATCHPILOT_PROBES naming this folder. A probe reports only while that variable
# is set, and unsets it for whatever the tests themselves start.
mkdir "$PATCHPILOT_PROBES/reports" "$PATCHPILOT_PROBES/bin"
. "$PATCHPILOT_PROBES/switches.sh"

# Only for programs that exist, so that a script that looks for one is not misled.
while read -r patchpilot_program; do
  if command -v "$patchpilot_program" >/dev/null 2>&1; then
    ln -s ../shim.sh "$PATCHPILOT_PROBES/bin/$patchpilot_program"
  fi
done <"$PATCHPILOT_PROBES/programs"
export PATH="$PATCHPILOT_PROBES/bin:$PATH"
