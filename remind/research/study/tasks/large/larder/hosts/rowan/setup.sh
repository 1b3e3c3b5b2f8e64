#!/bin/sh
# Run once on a new machine.
set -e

port=9101
for queue in buying depot directors finance sales; do
    lpadmin -p "$queue" -E -v "socket://localhost:$port" -o printer-is-shared=true
    port=$((port + 1))
done
