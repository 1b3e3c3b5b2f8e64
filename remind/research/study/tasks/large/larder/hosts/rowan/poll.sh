#!/bin/sh
# A printer disables its queue when it runs out of paper, and never enables it again.
for queue in buying depot directors finance sales; do
    if lpstat -p "$queue" | grep -q disabled; then
        cupsenable "$queue"
    fi
done
