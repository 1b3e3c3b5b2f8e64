SELECT name, sum(units) AS sold FROM sales JOIN products USING (sku)
GROUP BY sku ORDER BY sold DESC LIMIT 20;
