#!/bin/sh
# A handheld sends one command on each line. Its display is tiny, so it gets only the outcome:
# the figure that it entered, or else the reply's first line. It sends again until it sees its figure.
. hosts/common.sh

while read -r line; do
    app $line 2>&1 | sed 's/.*[a-z] \([0-9][0-9]*\) [a-z]*$/OK \1/; q' | cut -c1-16
done
