#!/bin/sh
# Usage: sweep.sh FOLDER
# The SFTP server writes in place, and some customers' lines are slow, so a file here may still be
# arriving. A file that fails therefore stays for the next sweep, unless it has been refused.
. ops/env.sh

for file in "$1"/*.json; do
    [ -e "$file" ] || continue
    larder "$upload_command" "$file"
    case $? in
        0 | 6[4-9] | 77) rm "$file" ;;
    esac
done
