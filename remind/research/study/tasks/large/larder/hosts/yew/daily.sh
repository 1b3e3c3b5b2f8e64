#!/bin/sh
# Usage: daily.sh FOLDER
set -e

rsync -a --ignore-existing office:/mnt/backup/ "$1/office/"
rsync -a --ignore-existing --exclude open ash:/srv/archive/ "$1/archive/"
