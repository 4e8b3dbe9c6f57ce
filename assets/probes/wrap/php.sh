# Has this PHP, and each that it starts, load the probe first. An empty entry keeps PHP's own folder of settings.
patchpilot_php=$PATCHPILOT_PROBES/php
[ -f "$patchpilot_php/probe.ini" ] || printf 'auto_prepend_file="%s"\n' "$patchpilot_php/probe.php" >"$patchpilot_php/probe.ini"
case ${PHP_INI_SCAN_DIR-} in *"$patchpilot_php"*) ;; *) export PHP_INI_SCAN_DIR="${PHP_INI_SCAN_DIR-}:$patchpilot_php" ;; esac

# A script that is run with assertions switched on is one test. Its report: its path, its exit status, its output.
if [ $# = 5 ] && [ "${0##*/} $1 $2 $3 $4" = 'php -d zend.assertions=1 -d assert.exception=1' ]; then
  patchpilot_report=$PATCHPILOT_PROBES/reports/php-script.$$
  patchpilot_output=$patchpilot_php/output.$$
  : >"$patchpilot_report"
  if [ -f "$5" ]; then
    case $5 in /*) patchpilot_script=$5 ;; *) patchpilot_script=$PWD/${5#./} ;; esac
    if [ -f "$PATCHPILOT_PROBES/only" ]; then grep -qxF "$patchpilot_script" "$PATCHPILOT_PROBES/only" || exit 0; fi
    unset PATCHPILOT_PROBES
    printf '%s\n' "$patchpilot_script" >"$patchpilot_report"
    php "$@" >"$patchpilot_output" 2>&1
    patchpilot_status=$?
    cat "$patchpilot_output"
    { echo "$patchpilot_status" && tail -c 16000 "$patchpilot_output"; } >>"$patchpilot_report"
    exit "$patchpilot_status"
  fi
fi
