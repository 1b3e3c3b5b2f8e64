#!/bin/sh
# Usage: daily.sh FOLDER
# The cradle leaves a file for each handheld, with its charge cycles and its capacity in per cent.

for file in "$1"/*; do
    read -r cycles capacity <"$file"
    if [ "$cycles" -gt 800 ] || [ "$capacity" -lt 70 ]; then
        echo "Replace the battery of $(basename "$file")"
    fi
done
