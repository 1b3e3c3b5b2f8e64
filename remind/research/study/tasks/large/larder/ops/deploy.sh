#!/bin/sh
# Take what has been merged, if its tests pass.
set -e

git fetch --quiet
[ -n "$(git rev-list 'HEAD..@{upstream}')" ] || exit 0
trial=$(mktemp -d)
git archive '@{upstream}' | tar -x -C "$trial"
if (cd "$trial" && python3 -m unittest); then
    git pull --quiet --rebase --autostash
fi
rm -r "$trial"
