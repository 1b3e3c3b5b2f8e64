#!/bin/sh
# Usage: provision.sh SHARE
# Run once on a new server. SHARE is the folder that the counter's machines mount, as guests.
set -e
. ops/env.sh

mkdir -p "$home/var/print" "$home/var/out" "$1/COUNTER"
touch "$home/var/stopped"
for name in prices offers; do
    shared="$1/COUNTER/$(echo "$name" | tr a-z A-Z).CSV"
    touch "$shared"
    chmod 644 "$shared"
    ln -sf "$shared" "$home/var/out/$name.csv"
done
