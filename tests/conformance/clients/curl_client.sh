#!/bin/sh
# Usage: curl_client.sh GET|POST [TIMEOUT_MS]
# Makes one call with the settings that curl.json names, and exits 7 if it fails.
method=$1
seconds=$((${2:-0} / 1000))
set --
[ "$method" = GET ] || set -- --data amount=4999
curl --disable --silent --show-error --fail --retry 2 --max-time "$seconds" "$@" \
  "$RETRYSIM_URL/charges" || exit 7
