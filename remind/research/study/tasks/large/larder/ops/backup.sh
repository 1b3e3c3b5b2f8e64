#!/bin/sh
# Usage: backup.sh FOLDER
set -e
. ops/env.sh

tar -czf "$1/larder-$(date +%F).tar.gz" -C "$home" data
find "$1" -name 'larder-*.tar.gz' -mtime +90 -exec rm {} +
