SELECT number, day, sum(net) FROM backlog GROUP BY number ORDER BY day;
