#!/bin/sh
set -e
. ops/env.sh

larder bank /srv/bank/today.csv | lp -d finance
larder calls | lp -d sales
larder proposals | lp -d buying
for route in $(sed 1d config/routes.csv | cut -d, -f1); do
    larder run-sheet "$route" | lp -d depot
done
