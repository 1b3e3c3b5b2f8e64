#!/bin/sh
# Try everything that only reads, and print what fails. Status 2 only means that it needs arguments.
. hosts/common.sh

changes='write|queue|update|enter|book|change|correct'
for name in $(app -h | awk -v skip="^($changes)\$" '/^    [a-z]/ && $2 !~ skip { print $1 }'); do
    app "$name" >/dev/null 2>&1
    case $? in
        0 | 2) ;;
        *) echo "$name fails" ;;
    esac
done
