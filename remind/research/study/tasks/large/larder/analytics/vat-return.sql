SELECT vat_rate, sum(net), sum((net * vat_rate + 50) / 100) FROM sales GROUP BY vat_rate;
