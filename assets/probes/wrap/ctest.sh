folder=. previous=
for argument; do
  shift
  case $argument in -N | -S | --show-only* | --version | --help* | --build-and-test) is_listing=1 ;; esac
  [ "$previous" != --test-dir ] || folder=$argument
  previous=$argument
  [ "$argument" = --stop-on-failure ] || set -- "$@" "$argument"
done
[ -z "${is_listing-}" ] || return 0

export PATCHPILOT_CTEST="$PATCHPILOT_PROBES"
report=$PATCHPILOT_PROBES/reports/ctest.$$
entries=$PATCHPILOT_PROBES/entries.$$
unset PATCHPILOT_PROBES GTEST_OUTPUT

# CTest knows no source files. These lines tell which one defines a test.
(
  echo sources
  cd "$PATCHPILOT_TREE" && find . -name CMakeFiles -prune -o -type f \
    \( -name '*.c' -o -name '*.cc' -o -name '*.cpp' -o -name '*.cxx' \) -print \
    -exec grep -E '^[[:space:]]*[A-Z_]*(TEST|SCENARIO)[A-Z_]*[[:space:]]*\(' /dev/null {} +
) >"$report.sources" 2>/dev/null

# The generated list of tests is a script, and the only place from which to change how they are started.
list=$folder/CTestTestfile.cmake
if [ -w "$list" ] && ! grep -q PATCHPILOT_CTEST "$list"; then
  echo 'include("$ENV{PATCHPILOT_CTEST}/ctest/cases.cmake" OPTIONAL)' | cat - "$list" >"$entries" && cat "$entries" >"$list"
fi

: >"$entries"
ctest "$@" --output-junit "$entries"
code=$?
printf 'entries\t%s\n' "$code" | cat - "$entries" >"$report.entries"
exit "$code"
