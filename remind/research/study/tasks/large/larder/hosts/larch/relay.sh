#!/bin/sh
# Usage: relay.sh open|shut
. hosts/common.sh

case $1 in
    open) relay=1 ;;
    shut) relay=0 ;;
    *) exit 64 ;;
esac
echo "$relay" >/sys/class/gpio/gpio17/value
log "The gate is $1"
