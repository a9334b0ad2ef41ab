#!/usr/bin/env bash
# How these files were made. Every later release must read them and predict the same, so they are
# never to be written again once format version 1 is released.
set -euo pipefail
cd "$(dirname "$0")"

write() {
  kriga fit train.csv --y y --solver "$1" -o "$1.kriga" "${@:2}" >/dev/null
  kriga predict "$1.kriga" new.csv -o "$1.csv"
}

write dense --kernel 'rbf(day) * category(site) + matern32(depth)' --transform log
write weight_space --kernel 'polynomial(depth, degree=2) + linear(day)' --y-error y_sd
write state_space --kernel 'matern52(day) + periodic(day, period=fixed(1w))' --mean linear
write vecchia --kernel 'matern32(day, depth)' --neighbors 8

kriga fit train.csv --y y,depth --x day,site --plug-in -o two_targets.kriga >/dev/null
kriga predict two_targets.kriga new.csv -o two_targets.csv

kriga sample dense.kriga --grid day=2024-01-01:2024-02-19:1d depth=0:5:3 site=east,west --noisy |
  sed 1s/sample_1/y/ | kriga fit - --y y -o many_rows.kriga >/dev/null
kriga predict many_rows.kriga new.csv -o many_rows.csv
