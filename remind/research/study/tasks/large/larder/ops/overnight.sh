#!/bin/sh
set -e
. ops/env.sh

larder nightly
cat "$home"/var/print/*.txt | awk -v limit="$house_limit" -f ops/limits.awk >>"$home/var/stopped"
sort -u -o "$home/var/stopped" "$home/var/stopped"
