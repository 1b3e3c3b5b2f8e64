# What each drawer should hold, above its float.
BEGIN { FS = ";" }
$2 == "CASH" { cash[FILENAME] += $3 }
$2 == "REFUND" { cash[FILENAME] -= $3 }
END { for (drawer in cash) printf "%s %.2f\n", drawer, cash[drawer] / 100 }
