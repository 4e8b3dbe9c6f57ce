# Runs a command once for each input. Arguments: the folder of cases, their number, the command.
number=0
while [ "$number" -lt "$2" ]; do
  sh -c "$3" <"$1/in/$number" >"$1/output" 2>"$1/complaint"
  status=$?
  case $status in
    0) mv "$1/output" "$1/$number.value" ;;
    # A command that cannot start has refused nothing.
    126 | 127) cat "$1/complaint" && exit "$status" ;;
    *) { echo "exit status $status" && cat "$1/complaint"; } >"$1/$number.error" ;;
  esac
  number=$((number + 1))
done
