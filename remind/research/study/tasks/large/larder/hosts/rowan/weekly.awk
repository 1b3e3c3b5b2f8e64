# A box holds 2,000 sheets.
{ sheets[$1] += $7 }
END { for (queue in sheets) printf "%-10s %.1f boxes\n", queue, sheets[queue] / 2000 }
