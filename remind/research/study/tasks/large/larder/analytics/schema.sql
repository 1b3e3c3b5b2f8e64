CREATE TABLE accounts (code TEXT PRIMARY KEY, name TEXT, town TEXT, route INTEGER);
CREATE TABLE products (sku TEXT PRIMARY KEY, name TEXT, price INTEGER, vat TEXT, shelf TEXT);
CREATE TABLE orders (number TEXT PRIMARY KEY, account TEXT, day TEXT, progress INTEGER);
CREATE TABLE items (number TEXT, sku TEXT, units INTEGER, price INTEGER, vat_rate INTEGER);
CREATE TABLE payments (account TEXT, day TEXT, amount INTEGER);
CREATE TABLE stock (sku TEXT PRIMARY KEY, units INTEGER, minimum INTEGER);

-- Goods that have left the building.
CREATE VIEW sales AS
SELECT number, account, day, sku, units, units * price AS net, vat_rate
FROM orders JOIN items USING (number)
WHERE progress >= 40;

-- Goods that we still have to send.
CREATE VIEW backlog AS
SELECT number, account, day, sku, units, units * price AS net
FROM orders JOIN items USING (number)
WHERE progress BETWEEN 10 AND 30;
