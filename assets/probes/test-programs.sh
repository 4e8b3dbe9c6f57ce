# Builds loose sources with the bare compiler, and runs each test that has a `main`, which passes by exiting with 0.
#   test-programs.sh c|java [the project's own build command]
language=$1
shift
probes=$PATCHPILOT_PROBES
out=$probes/built.$$
mkdir "$out"
unset PATCHPILOT_PROBES
set -f
IFS='
'
TESTS='/([Uu]nit[_-]?)?[Tt]ests?/|/[Tt]ests?([_.-]|[A-Z])[^/]*$|([._-]tests?|[a-z0-9]Tests?)\.[a-z]+$'
failed=0 count=100000

list() {
  find . \( -name '.?*' -o -name node_modules -o -name CMakeFiles -o -name testdata -o -name fixtures \) -prune \
    -o -type f -print | grep -E "\.($1)\$" | sort
}

# step KIND FILE COMMAND...: the report has no status until the command has ended.
step() {
  count=$((count + 1))
  report=$probes/reports/programs.$$.$count kind=$1 subject=$2
  shift 2
  printf '%s\t\t%s\n' "$kind" "$subject" >"$report"
  "$@" >"$out/log" 2>&1
  code=$?
  printf '%s\t%s\t%s\n' "$kind" "$code" "$subject" | cat - "$out/log" >"$report"
  cat "$out/log"
  [ "$code" = 0 ] || { failed=1; echo "FAILED: $kind $subject (exit status $code)"; return 1; }
  [ "$kind" != run ] || echo "passed: $subject"
}

is_wanted() {
  [ ! -f "$probes/only" ] || grep -qxF "$PWD/${1#./}" "$probes/only"
}

compile() {
  case $1 in *.c) compiler=gcc ;; *) compiler=g++ ;; esac
  mkdir -p "$out/${1%/*}" && "$compiler" -c -pthread $includes "$1" -o "$out/$1.o"
}

compile_all() (
  result=0
  while [ $# -gt 0 ]; do
    jobs=
    for _ in 1 2 3 4; do
      [ $# -gt 0 ] || break
      compile "$1" &
      jobs=$jobs$IFS$!
      shift
    done
    for job in $jobs; do wait "$job" || result=1; done
  done
  exit "$result"
)

# From an archive the linker takes only what is missing, so a test may also include the source that it tests.
archive() (
  name=$1
  shift
  compile_all "$@"
  result=$?
  ar rc "$out/$name"
  for file; do [ ! -f "$out/$file.o" ] || ar q "$out/$name" "$out/$file.o"; done
  ar s "$out/$name" && exit "$result"
)

link_program() {
  "$linker" -pthread "$out/$1.o" $2 "$out/library.a" -lm -o "$out/$1.run"
}

build_c() {
  archive library.a $library && compile_all $applications || return
  for file in $applications; do link_program "$file" '' || return; done
}

build_c_test() {
  compile "$1" && link_program "$1" "$helper_objects"
}

test_c() {
  sources=$(list 'c|cc|cpp|cxx')
  if echo "$sources" | grep -q '[^.].$'; then linker=g++; else linker=gcc; fi
  includes=$(printf '%s\n' -I. -Iinclude -Isrc; list 'h|hh|hpp|hxx' | sed 's|/[^/]*$||; s|^|-idirafter|' | sort -u)
  mains=$(grep -lE '^((int|auto|void) +)?main *\(|^#define (CATCH_CONFIG|DOCTEST_CONFIG_IMPLEMENT_WITH)_MAIN' /dev/null $sources)
  others=$(echo "$sources" | grep -vxF "${mains:-/}")
  library=$(echo "$others" | grep -vE "$TESTS")
  applications=$(echo "$mains" | grep -vE "$TESTS")
  helpers=$(echo "$others" | grep -E "$TESTS")
  helper_objects=$(for file in $helpers; do echo "$out/$file.o"; done)

  if [ $# = 0 ]; then step build '' build_c || return; else step build '' "$@" || return; fi
  tests=$(echo "$mains" | grep -E "$TESTS") || return 0
  # Only the project's own build knows the flags for all of its sources. A test may do without those that need them.
  [ $# = 0 ] || archive library.a $library >/dev/null 2>&1
  step build '' compile_all $helpers || return
  for test in $tests; do
    is_wanted "$test" && step compile "$test" build_c_test "$test" && step run "$test" "$out/$test.run"
  done
}

test_java() {
  sources=$(list java | grep -v '/module-info\.java$')
  classes=$out:src/main/resources:src/test/resources:$(list jar | tr '\n' :).
  echo "$sources" | sed 's/["\\]/\\&/g; s/..*/"&"/' >"$out/sources"
  step build '' javac -encoding UTF-8 -cp "$classes" -d "$out" "@$out/sources" || return
  for test in $(grep -lE 'void +main *\(' /dev/null $sources | grep -E "$TESTS"); do
    package=$(sed -n 's/^package  *\([^; ]*\).*/\1./p' "$test" | head -n 1)
    is_wanted "$test" && step run "$test" java -ea -cp "$classes" "$package$(basename "$test" .java)"
  done
}

"test_$language" "$@"
exit "$failed"
