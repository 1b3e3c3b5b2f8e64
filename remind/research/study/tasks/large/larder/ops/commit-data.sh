#!/bin/sh
set -e
. ops/env.sh

larder integrity
git add data
git diff --cached --quiet || git commit --quiet --message "Records of $(date +%F)"
git push --quiet
