SELECT substr(shelf, 1, 1) AS aisle, sum(units * price) FROM stock JOIN products USING (sku)
GROUP BY aisle;
