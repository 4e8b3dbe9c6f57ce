# Runs a test program so that it reports its cases: cases.sh FRAMEWORK ENTRY PROGRAM
report=$PATCHPILOT_CTEST/reports/ctest.cases.$$
xml=$PATCHPILOT_CTEST/cases.$$.xml
unset PATCHPILOT_CTEST
printf 'cases\t%s\n' "$2" >"$report"

case $1 in
  testing) GTEST_OUTPUT=xml:$xml "$3" ;;
  Catch) "$3" --reporter xml --out "$xml" ;;
  doctest) "$3" --dt-reporters=xml --dt-out="$xml" ;;
esac
code=$?

if [ -f "$xml" ]; then
  cat "$xml" >>"$report"
  # The report has taken the place of what these two would print.
  [ "$1" = testing ] || awk '/<TestCase /{ test = $0 } /<(Expression|Exception|Failure|FatalErrorCondition)[ >]/ && !on { on = 1; print test }
    on; /<\/(Expression|Exception|Failure|FatalErrorCondition)>/{ on = 0 }' "$xml"
elif [ "$code" != 0 ] && [ "$1" != testing ]; then
  # It has a main of its own, which may have refused the options.
  exec "$3"
fi
exit "$code"
