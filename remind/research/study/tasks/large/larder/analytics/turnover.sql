SELECT substr(day, 1, 7) AS month, sum(net) FROM sales GROUP BY month ORDER BY month;
