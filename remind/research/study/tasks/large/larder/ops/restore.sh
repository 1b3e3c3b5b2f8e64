#!/bin/sh
# Usage: restore.sh ARCHIVE
set -e
. ops/env.sh

tar -tzf "$1" >/dev/null
mv "$home/data" "$home/var/data-before-$(date +%F-%H%M)"
tar -xzf "$1" -C "$home"
larder integrity
