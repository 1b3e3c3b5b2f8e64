#!/bin/sh
# Usage: yearly.sh FOLDER YEAR
# The auditors' yearly pack. They accept figures only from records that agree.
. hosts/common.sh

app integrity || exit
mkdir -p "$1/$2"
for name in turnover receipts stock-value; do
    app figures "$name" >"$1/$2/$name.tsv"
done
app rebates "$2" >"$1/$2/rebates.txt"
log "The pack for $2 is ready"
