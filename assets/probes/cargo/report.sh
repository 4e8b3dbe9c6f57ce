# A report has three parts: .1 for the probe's own notes, .2 for the harness's log, and .3 for what was printed.
begin_report() {
  reports=$PATCHPILOT_CARGO_PROBES/reports
  report=$reports/cargo-test.$(($(ls "$reports" | wc -l) + 100000)).$$
  echo "notes $1" >"$report.1"
  : >"$report.2"
  echo output >"$report.3"
}

show_output() {
  sed -e 1d -e '/^warning: `--logfile` is deprecated/d' "$report.3"
}

# Takes files, one a line, and lists the functions that each marks as tests.
list_tests() {
  awk '{
    file = $0
    print "file " file
    is_marked = 0
    while ((getline line <file) > 0) {
      if (line ~ /^[ \t]*#\[([a-z_]+::)*(rs)?test(_case)?[](]/) is_marked = 1
      if (is_marked && match(line, /(^|[ \t])fn +[^ (<]+/)) {
        name = substr(line, RSTART, RLENGTH)
        sub(/.* /, "", name)
        print "fn " name
        is_marked = 0
      }
    }
    close(file)
  }'
}

# Takes files, one a line, and succeeds if the tests of any of them are wanted.
is_wanted() {
  [ ! -f "$PATCHPILOT_CARGO_PROBES/only" ] || grep -qxFf "$PATCHPILOT_CARGO_PROBES/only"
}
