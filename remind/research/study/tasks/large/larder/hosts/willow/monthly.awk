# How long callers waited, by hour of the day.
{ hour = substr($2, 1, 2); callers[hour]++; waited[hour] += $4; if ($5 == "abandoned") lost[hour]++ }
END { for (hour in callers) printf "%s:00 %4d s %3d lost\n", hour, waited[hour] / callers[hour], lost[hour] | "sort" }
