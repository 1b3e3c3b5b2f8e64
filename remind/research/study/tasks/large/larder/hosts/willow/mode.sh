#!/bin/sh
# Usage: mode.sh day|night
set -e

ln -sf "/etc/exchange/$1.plan" /etc/exchange/current.plan
kill -HUP "$(cat /run/exchange.pid)"
