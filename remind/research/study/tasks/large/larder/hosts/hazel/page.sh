#!/bin/sh
# Usage: page.sh TEXT
# The same text is sent at most once an hour.
. hosts/common.sh

sent="/var/tmp/paged-$(date +%F-%H)-$(echo "$1" | cksum | cut -d' ' -f1)"
[ -e "$sent" ] && exit 0
touch "$sent"
log "Paging: $1"
echo "$1" | mail -s Larder on-call
