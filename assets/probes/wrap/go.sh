# Runs `go test` with -json. The report starts with each package's test files and their tests, which the events leave out.
if [ "${1-}" = -C ] && [ "${3-}" = test ]; then
  cd "$2" || exit
  shift 2
fi
[ "${1-}" = test ] || return 0
for argument; do
  case $argument in -c | -n | -h | -help | -list | -list=* | -fuzz | -fuzz=*) return 0 ;; -args) break ;; esac
done
shift

probes=$PATCHPILOT_PROBES
unset PATCHPILOT_PROBES
report=$probes/reports/go-test.$(($(ls "$probes/reports" | wc -l) + 100000)).$$
notes=$probes/go-test.$$

# Takes the packages out of the arguments, and the flags that would hide results. What `go list` needs goes in a file.
takes_value=' asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode coverpkg
  coverprofile cpu cpuprofile exec gccgoflags gcflags ldflags memprofile memprofilerate mod modfile mutexprofile
  mutexprofilefraction o outputdir overlay p parallel pgo pkgdir run shuffle skip tags timeout toolexec trace vet '
packages='' awaited='' is_past_packages='' is_filtered='' shows=failures
: >"$notes.flags"
for argument; do
  shift
  flag=${argument#-}
  flag=${flag#-}
  flag=${flag#test.}
  if [ -n "$awaited" ]; then
    case $awaited in
      vet) awaited='' && continue ;;
      tags | mod | modfile) printf '%s\n' "-$awaited=$argument" >>"$notes.flags" ;;
    esac
    awaited=''
  elif [ "$flag" != "$argument" ]; then
    [ -z "$packages" ] || is_past_packages=1
    case $takes_value in *" $flag"[[:space:]]*) awaited=$flag ;; esac
    case $flag in
      failfast | failfast=* | vet | vet=*) continue ;;
      tags=* | mod=* | modfile=* | race) printf '%s\n' "$argument" >>"$notes.flags" ;;
      run | run=*) is_filtered=1 ;;
      json | json=true) shows=events ;;
      v | v=true) [ "$shows" = events ] || shows=all ;;
      args) is_past_packages=1 ;;
    esac
  elif [ -z "$is_past_packages" ]; then
    packages="$packages$argument
"
    continue
  fi
  set -- "$@" "$argument"
done

# From here on, lists have one item a line.
set -f
IFS='
'
template='{{range .TestGoFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}
{{end}}{{range .XTestGoFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}
{{end}}'
go list -e -find -f "$template" $(cat "$notes.flags") $packages 2>/dev/null |
  ONLY=$probes/only awk -f "$probes/go/index.awk" >"$report"

if [ -f "$probes/only" ]; then
  tests=$(sed -n 's/^@test //p' "$report" | tr '\n' '|')
  if [ -z "$tests" ]; then
    echo '@exit 0' >>"$report"
    exit 0
  fi
  # Files that are named one by one make a package that has no path.
  case $packages in *.go?) ;; *) packages=$(sed -n 's/^@file \([^ ]*\) .*/\1/p' "$report" | sort -u) ;; esac
  # One argument cannot be longer than 128 kB.
  if [ -z "$is_filtered" ] && [ ${#tests} -lt 100000 ]; then set -- "-run=^(${tests%|})\$" "$@"; fi
fi

# With a count, no result comes from the cache. A finding of vet would keep the package's tests from running.
{
  go test -json -count=1 -vet=off -failfast=false $packages "$@" 2>&1
  echo $? >"$notes.status"
} | tee -a "$report" | awk -v shows="$shows" -f "$probes/go/show.awk"
read -r status <"$notes.status"
echo "@exit $status" >>"$report"
exit "$status"
