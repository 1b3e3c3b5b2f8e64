# The diesel that should be left, to compare with the dipstick.
$2 == "filled" { litres += $3 }
$2 == "drawn" { litres -= $3 }
END {
    print litres, "litres"
    if (litres < 1500) print "Order more"
}
