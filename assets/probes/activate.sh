# Sourced before a test command, with PATCHPILOT_PROBES naming this folder. A probe reports only while that variable
# is set, and unsets it for whatever the tests themselves start.
export PATCHPILOT_TREE="$PWD" PATCHPILOT_REPORTS="$PATCHPILOT_PROBES/offered"
export GTEST_OUTPUT="${GTEST_OUTPUT:-xml:$PATCHPILOT_REPORTS/}"
mkdir "$PATCHPILOT_PROBES/reports" "$PATCHPILOT_PROBES/bin" "$PATCHPILOT_REPORTS"
. "$PATCHPILOT_PROBES/switches.sh"

# Only for programs that exist, so that a script that looks for one is not misled. Scripts rather than links, because
# the shell can write them without starting a process for each.
while read -r patchpilot_program; do
  if command -v "$patchpilot_program" >/dev/null 2>&1; then
    printf '#!/bin/sh\n. "${0%%/*}/../shim.sh"\n' >"$PATCHPILOT_PROBES/bin/$patchpilot_program"
  fi
done <"$PATCHPILOT_PROBES/programs"
chmod +x "$PATCHPILOT_PROBES"/bin/* 2>/dev/null

# No variable can name an init script for Gradle, and ./gradlew passes no shim.
for patchpilot_file in *.gradle *.gradle.kts */gradlew; do
  [ -f "$patchpilot_file" ] && [ -f "$PATCHPILOT_PROBES/patchpilot.gradle" ] || continue
  export GRADLE_USER_HOME="${GRADLE_USER_HOME:-$HOME/.gradle}"
  mkdir -p "$GRADLE_USER_HOME/init.d" && cp "$PATCHPILOT_PROBES/patchpilot.gradle" "$GRADLE_USER_HOME/init.d"
  break
done 2>/dev/null

patchpilot_find() {
  find . \( -name node_modules -o -name .git -o -name .venv -o -name vendor \) -prune -o -type f "$@" 2>/dev/null
}

patchpilot_sum_xml() {
  patchpilot_find -name '*.xml' -size -65536 -exec cksum {} +
}

patchpilot_list_classes() {
  echo classes
  patchpilot_find \( -name '*.java' -o -name '*.kt' -o -name '*.groovy' -o -name '*.scala' \) -print
}

# For a command that is no known runner. A report in the workspace is this run's if no file had its content before:
# times are too coarse to tell, and a copy of an old report is no newer than the original.
patchpilot_gather() {
  set -- "$PATCHPILOT_PROBES"/reports/*
  [ ! -e "$1" ] || return 0
  patchpilot_count=100000
  {
    find "$PATCHPILOT_REPORTS" -type f | sort
    patchpilot_sum_xml | awk 'FILENAME == ARGV[1] { old[$1, $2]; next }
      !(($1, $2) in old) { sub(/^[0-9]+ [0-9]+ /, ""); print }' "$PATCHPILOT_PROBES/xml-before" - | sort
  } | while IFS= read -r patchpilot_file; do
    case $patchpilot_file in ./*) grep -q '<testsuite' "$patchpilot_file" || continue ;; esac
    [ "$patchpilot_count" != 100000 ] || patchpilot_list_classes >"$PATCHPILOT_PROBES/reports/found.0"
    patchpilot_count=$((patchpilot_count + 1))
    printf 'report\t%s\n' "$patchpilot_file" | cat - "$patchpilot_file" >"$PATCHPILOT_PROBES/reports/found.$patchpilot_count"
    # So that the next run's report is new even if it says the same.
    echo >>"$patchpilot_file"
  done
}

patchpilot_sum_xml >"$PATCHPILOT_PROBES/xml-before"
trap 'patchpilot_gather 2>/dev/null' EXIT
export PATH="$PATCHPILOT_PROBES/bin:$PATH"
