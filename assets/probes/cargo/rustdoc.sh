#!/bin/sh
# Stands in for rustdoc, and has the harness of the doc tests keep a log.
case " $* " in *' --test '*) ;; *) exec "$PATCHPILOT_CARGO_RUSTDOC" "$@" ;; esac
[ -n "${PATCHPILOT_CARGO_ROOT-}" ] || exec "$PATCHPILOT_CARGO_RUSTDOC" "$@"
unset PATCHPILOT_CARGO_ROOT
. "$PATCHPILOT_CARGO_PROBES/cargo/report.sh"

for argument; do
  case $argument in /*.rs) crate=$argument ;; *.rs) crate=$PWD/$argument ;; esac
done
if [ -f "$PATCHPILOT_CARGO_PROBES/only" ]; then
  # A doc test's name starts with its file.
  filters=$(FOLDER=${crate%/*}/ awk -F/ 'index($0, ENVIRON["FOLDER"]) == 1 || /\.md$/ { print $NF }' "$PATCHPILOT_CARGO_PROBES/only")
  [ -n "$filters" ] || exit 0
  set -- "$@" --test-args "$filters"
fi

begin_report doc
printf 'folder %s\nfile %s\n' "$PWD" "$crate" >>"$report.1"
# Through a pipe, because several harnesses may run one after the other, and each would empty a file.
{
  "$PATCHPILOT_CARGO_RUSTDOC" "$@" --test-args --logfile=/dev/fd/9 9>&1 >>"$report.3" 2>&1
  echo "exit $?" >>"$report.1"
} | cat >>"$report.2"
show_output
exit "$(sed -n 's/^exit //p' "$report.1")"
