#!/bin/sh
# Usage: item.sh KIND KEY FOLDER
# Keep a copy of a document, in a drawer named after the first word of its title.
set -e
. hosts/common.sh

page=$(app "$1" "$2")
drawer=$(printf '%s\n' "$page" | { read -r _; read -r _; read -r _; read -r _; read -r word _; echo "$word"; })
mkdir -p "$3/$drawer"
printf '%s\n' "$page" >"$3/$drawer/$2-$(date +%F).txt"
