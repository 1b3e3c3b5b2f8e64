#!/bin/sh
# Usage: poll.sh FOLDER
# One warm reading is usually an open door, so only a second in a row raises the alarm.

while read -r id place warmest; do
    degrees=$(($(cat "/sys/bus/w1/devices/$id/temperature") / 1000))
    echo "$(date '+%F %H:%M') $place $degrees" >>"$1/week"
    if [ "$degrees" -le "$warmest" ]; then
        rm -f "$1/$place.warm"
    elif [ -e "$1/$place.warm" ]; then
        sh hosts/hazel/page.sh "$place is at $degrees C"
    else
        touch "$1/$place.warm"
    fi
done <hosts/beech/devices
