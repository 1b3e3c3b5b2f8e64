#!/bin/sh
# Usage: weekly.sh FOLDER
# A copy is no use unless it opens, so try the latest.
. hosts/common.sh

trial=$(mktemp -d)
for latest in "$1"/office/*.tar.gz; do :; done
tar -xzf "$latest" -C "$trial" && LARDER_HOME=$trial app integrity ||
    sh hosts/hazel/page.sh "The latest copy does not open"
rm -r "$trial"
