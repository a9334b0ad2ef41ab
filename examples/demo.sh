#!/usr/bin/env bash
# Fits the Mauna Loa CO2 record with no kernel given, and forecasts it. Needs kriga on PATH.
#   examples/demo.sh [FOLDER]    where the results go (build/demo)
set -euo pipefail
data=$(dirname "$0")/co2.csv
out=${1:-build/demo}
mkdir -p "$out"

show_and_run() {
  printf '\n$ %s\n' "$*"
  "$@"
}

show_and_run kriga fit "$data" --y co2_ppm -o "$out/co2.kriga" --report "$out/co2.html"
show_and_run kriga predict "$out/co2.kriga" --grid month=2002-01:2006-12:1mo -o "$out/forecast.csv"

printf '\nEach May of the forecast, with its 95%% interval:\n'
awk -F, '$1 ~ /-05$/ { printf "  %s  %.1f ppm  (%.1f to %.1f)\n", $1, $2, $6, $7 }' "$out/forecast.csv"
printf '\nThe report, for a browser: %s\n' "$(cd "$out" && pwd)/co2.html"
