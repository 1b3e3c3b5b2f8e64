#!/bin/sh
# Usage: queue.sh QUEUE FOLDER
# The post room scans the label of everything that it sends. Each scan is a kind and a key.
set -e

[ -s "$1" ] || exit 0
mv "$1" "$1.taken"
while read -r kind key; do
    sh hosts/ash/item.sh "$kind" "$key" "$2"
done <"$1.taken"
rm "$1.taken"
