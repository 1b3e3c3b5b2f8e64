#!/bin/sh
# Usage: tidy.sh FOLDER
set -e

gzip -c "$1/access.log" >"$1/access-$(date +%F).gz"
: >"$1/access.log"
find "$1" -name 'access-*.gz' -mtime +60 -exec rm {} +
