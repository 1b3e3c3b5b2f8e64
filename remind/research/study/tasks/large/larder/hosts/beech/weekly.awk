# The lowest, mean and highest reading of each place, for the food safety folder.
{
    if (!($3 in n) || $4 < low[$3]) low[$3] = $4
    if (!($3 in n) || $4 > high[$3]) high[$3] = $4
    n[$3]++
    sum[$3] += $4
}
END {
    for (place in n) printf "%-14s %4d %6.1f %4d\n", place, low[place], sum[place] / n[place], high[place]
}
