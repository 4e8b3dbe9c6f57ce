# Cargo starts every test program through this, with its arguments. So do rustdoc, and tests that call `cargo run`.
[ -n "${PATCHPILOT_CARGO_ROOT-}" ] || exec "$@"
root=$PATCHPILOT_CARGO_ROOT
unset PATCHPILOT_CARGO_ROOT
. "$PATCHPILOT_CARGO_PROBES/cargo/report.sh"
program=$1
shift

# The compiler lists a program's sources beside it, the crate's root first.
sources=$(ROOT=$root awk '/^[^#].*:$/ {
  gsub(/\\ /, " ")
  sub(/:$/, "")
  path = /^\// ? $0 : ENVIRON["ROOT"] "/" $0
  while (sub(/\/\.\//, "/", path) || sub(/\/[^\/.][^\/]*\/\.\.\//, "/", path)) continue
  print path
}' "$program.d") || exec "$program" "$@"
printf '%s\n' "$sources" | is_wanted || exit 0

# Only the standard harness is known to take the flags below. Any other program is one test.
if ! grep -qF -e library/test/src/ -e src/libtest/ "$program"; then
  begin_report program
  printf '%s\n' "$sources" | sed 's/^/file /;q' >>"$report.1"
  "$program" "$@" >>"$report.3" 2>&1
  status=$?
  echo "exit $status" >>"$report.1"
  show_output
  exit "$status"
fi

begin_report harness
printf '%s\n' "$sources" | grep '\.rs$' | list_tests >>"$report.1"
"$program" --list "$@" 2>/dev/null | sed -n 's/^\([^ ]*\): [a-z]*$/test \1/p' >>"$report.1"
# Tests can print anything, and the log is the harness's alone.
"$program" --logfile "$report.2" "$@" >>"$report.3" 2>&1
status=$?

# An abort takes along whichever tests happened to be left. Each gets a process of its own, to find those at fault.
case " $* " in *' --exact '*) exact='' ;; *) exact=--exact ;; esac
log=$PATCHPILOT_CARGO_PROBES/cargo-test.$$.log
for name in $(awk 'FILENAME == ARGV[1] { ended[$NF] = 1; next } $1 == "test" && !($2 in ended) { print $2 }' "$report.2" "$report.1"); do
  : >"$log"
  echo "---- $name stdout ----" >>"$report.3"
  "$program" --logfile "$log" --nocapture $exact "$name" "$@" >>"$report.3" 2>&1
  ending="The test ended its process, with status $?."
  [ -s "$log" ] || echo "failed: $ending $name" >"$log"
  cat "$log" >>"$report.2"
  status=101
done
echo "exit $status" >>"$report.1"
show_output
exit "$status"
