#!/bin/sh
set -e
. ops/env.sh

for name in turnover vat-return receipts routes best-sellers stock-value; do
    printf '\n%s\n' "$name"
    larder figures "$name"
done | lp -d directors
larder aged | lp -d finance
larder fleet | lp -d depot
