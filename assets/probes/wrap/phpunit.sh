. "$PATCHPILOT_PROBES/wrap/php.sh"
