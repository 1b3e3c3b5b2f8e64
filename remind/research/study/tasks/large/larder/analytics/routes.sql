SELECT route, count(DISTINCT number), sum(net) FROM sales JOIN accounts ON code = account
GROUP BY route;
