#!/bin/sh
# Usage: morning.sh FOLDER
# Chefs leave their orders after closing time.

for message in "$1"/*.wav; do
    [ -e "$message" ] || continue
    echo "From $(basename "$message" .wav)" | mail -s 'Overnight message' -A "$message" sales &&
        mv "$message" "$1/heard/"
done
