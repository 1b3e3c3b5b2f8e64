#!/bin/sh
for host in office ash elm oak rowan yew; do
    ssh "$host" df -P | awk -v host="$host" 'NR > 1 && $5 + 0 >= 90 { print host, $6, "is", $5, "full" }'
done | while read -r line; do
    sh hosts/hazel/page.sh "$line"
done
