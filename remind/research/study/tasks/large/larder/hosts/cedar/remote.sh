#!/bin/sh
# Usage: remote.sh FOLDER
# Runs on the office server. Cedar has one shared login, so it gets only what its look-ups need.
set -e

mkdir -p "$1/larder" "$1/config" "$1/hosts"
cp -r data "$1"
cp -r hosts/cedar "$1/hosts"
cp larder/*.py "$1/larder"
for part in core catalog sales; do
    cp -r "larder/$part" "$1/larder"
done
for file in config/*; do
    awk '/^\[/ { wanted = /^\[(company|vat|paths)\]/ } wanted' "$file" >"$1/$file"
done
