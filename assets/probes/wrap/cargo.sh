# Has `cargo test` start each test program through cargo/run.sh, and rustdoc through cargo/rustdoc.sh.
subcommand='' toolchain='' manifest='' previous='' stops_early=1 has_build=1
for argument; do
  case $argument in
    --) break ;;
    --no-run | -h | --help) return 0 ;;
    --no-fail-fast) stops_early='' ;;
    --doc) has_build='' ;;
    --manifest-path=*) manifest=${argument#*=} ;;
    +*) toolchain=$argument ;;
    -*) ;;
    *)
      case $previous in
        --manifest-path) manifest=$argument ;;
        --color | --config | -Z) ;;
        *) subcommand=${subcommand:-$argument} ;;
      esac
      ;;
  esac
  previous=$argument
done
case $subcommand in test | t) ;; *) return 0 ;; esac

export PATCHPILOT_CARGO_PROBES="$PATCHPILOT_PROBES"
unset PATCHPILOT_PROBES
. "$PATCHPILOT_CARGO_PROBES/cargo/report.sh"
root=$(cargo $toolchain locate-project --workspace --message-format plain ${manifest:+--manifest-path "$manifest"}) || exit
export PATCHPILOT_CARGO_ROOT="${root%/*}"

# Calls cargo with the arguments after the first, which holds flags to put behind the subcommand.
cargo_with() {
  flags=$1
  shift
  for argument; do
    shift
    set -- "$@" "$argument"
    if [ "$argument" = "$subcommand" ]; then
      set -- "$@" $flags
      flags=''
    fi
  done
  cargo "$@"
}

# Cargo splits a runner's command at spaces, which the path may have.
host=$(rustc $toolchain -vV | sed -n 's/^host: //p' | tr 'a-z.-' 'A-Z__')
export "CARGO_TARGET_${host}_RUNNER"='sh -c .${IFS}"$PATCHPILOT_CARGO_PROBES/cargo/run.sh" run'
chmod +x "$PATCHPILOT_CARGO_PROBES/cargo/rustdoc.sh"
export PATCHPILOT_CARGO_RUSTDOC="${RUSTDOC:-rustdoc}" RUSTDOC="$PATCHPILOT_CARGO_PROBES/cargo/rustdoc.sh"

# The build goes first and by itself, so that its messages can be had as data. The second call prints them for people.
begin_report build
if [ -n "$has_build" ]; then
  cargo_with '--no-run --message-format=json' "$@" 2>/dev/null | grep -E '"level":"error"|"build-finished"' >>"$report.1"
fi
if grep -q '"success":false' "$report.1"; then
  cargo $toolchain metadata --no-deps --format-version 1 --manifest-path "$root" >>"$report.1" 2>/dev/null
  find "$PATCHPILOT_CARGO_ROOT" \( -name target -o -name vendor \) -prune -o -name '*.rs' -type f -print | list_tests >>"$report.1"
fi
cargo_with "${stops_early:+--no-fail-fast}" "$@"
status=$?
echo "exit $status" >>"$report.1"
exit "$status"
