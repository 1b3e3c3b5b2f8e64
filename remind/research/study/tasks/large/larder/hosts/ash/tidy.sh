#!/bin/sh
# Usage: tidy.sh FOLDER
# Records are kept for six full years.
set -e

last=$(($(date +%Y) - 7))
for box in "$1"/[0-9]*.tar; do
    year=$(basename "$box" | cut -d- -f1)
    [ "$year" -gt "$last" ] || rm -f "$box"
done
