case " $* " in *" -DskipTests"* | *" -Dmaven.test.skip"*) return ;; esac
case " $* " in *" test "* | *" verify "* | *" package "* | *" install "* | *"surefire:test "*) ;; *) return ;; esac
probes=$PATCHPILOT_PROBES
report=$probes/reports/maven.$$
status=$probes/status.$$
unset PATCHPILOT_PROBES

if [ -f "$probes/only" ]; then
  wanted=$(grep -E '\.(java|kt|groovy|scala)$' "$probes/only" | while IFS= read -r file; do
    class=${file##*/}
    printf ',%s' "${class%.*}"
    if grep -qs '@Nested' "$file"; then printf ',%s$*' "${class%.*}"; fi
  done)
  set -- "$@" "-Dtest=NoSuchTest$wanted" -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false
fi

in_tree() (cd "$PATCHPILOT_TREE" && find . "$@" 2>/dev/null)
{
  echo classes
  in_tree -type f \( -name '*.java' -o -name '*.kt' -o -name '*.groovy' -o -name '*.scala' \)
} >"$report.classes"

# Maven passes over the modules that depend on one with a failed test, unless failures are ignored.
echo log >"$report.log"
{
  mvn "$@" -Dmaven.test.failure.ignore=true -Dsurefire.skipAfterFailureCount=0 -DdisableXmlReport=false 2>&1
  echo $? >"$status"
} | tee -a "$report.log"
read -r code <"$status"

count=100000
in_tree \( -name src -o -name classes -o -name test-classes \) -prune \
  -o -name 'TEST-*.xml' -newer "$report.classes" ! -newer "$status" -print | sort | while IFS= read -r file; do
  count=$((count + 1))
  printf 'report\t%s\n' "$file" | cat - "$PATCHPILOT_TREE/$file" >"$report.$count"
done
printf 'status\t%s\n' "$code" >"$report.status"

if cat "$report".1* 2>/dev/null | grep -qE '<testsuite .*(failures|errors)="[1-9]|<flaky(Failure|Error)' ||
  grep -q 'The forked VM terminated' "$report.log"; then
  exit 1
fi
exit "$code"
