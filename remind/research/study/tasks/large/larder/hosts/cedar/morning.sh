#!/bin/sh
# Replace this PC's copy with one that the office server builds.
set -e

mkdir /opt/larder.new
ssh office 'cd /srv/larder && copy=$(mktemp -d) && sh hosts/cedar/remote.sh "$copy" && tar -cz -C "$copy" . && rm -r "$copy"' |
    tar -xz -C /opt/larder.new
rm -rf /opt/larder
mv /opt/larder.new /opt/larder
