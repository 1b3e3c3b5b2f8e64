#!/bin/sh
# Usage: hourly.sh FOLDER
# Put our pages on the site, except each department's own.
set -e

internal='Buying|Depot|Finance|Sales|Transport'
mkdir -p "$1"
for page in */*.md; do
    grep -Eq "^# ($internal)\$" "$page" && continue
    awk -f hosts/oak/page.awk "$page" >"$1/$(basename "$page" .md).html"
done
