#!/bin/sh
# Usage: monthly.sh FOLDER
# Pack the month's drawers, record the checksum, and start again.
set -e

box="$1/$(date +%Y-%m).tar"
(cd "$1/open" && tar -cf "$box" -- */)
cksum "$box" >>"$1/checksums"
chmod 444 "$box"
rm -r "$1/open"
mkdir "$1/open"
