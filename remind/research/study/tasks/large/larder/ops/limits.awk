# Print each account that is over the limit.
$1 == "Ref" { account = $2 }
$1 == "To" && $2 == "pay" && $NF + 0 > limit { print account }
