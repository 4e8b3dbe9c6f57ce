# Makes a check of the toolchain's own build. Any other use of cmake is a step of something else, such as a crate.
case "$*" in *"$HOME/.cmake-build"*) ;; *) return ;; esac
report=$PATCHPILOT_PROBES/reports/programs.cmake.$$
status=$PATCHPILOT_PROBES/status.$$
unset PATCHPILOT_PROBES

{ cmake "$@" 2>&1; echo $? >"$status"; } | tee "$status.log"
read -r code <"$status"
printf 'build\t%s\n' "$code" | cat - "$status.log" >"$report"
exit "$code"
