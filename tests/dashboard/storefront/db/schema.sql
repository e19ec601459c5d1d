CREATE TABLE customers (id serial PRIMARY KEY, email text NOT NULL, name text, created timestamp NOT NULL);
CREATE TABLE addresses (id serial PRIMARY KEY, customer_id int NOT NULL REFERENCES customers (id), city text NOT NULL);
CREATE TABLE products (id serial PRIMARY KEY, title text NOT NULL, price numeric NOT NULL);
CREATE TABLE orders (
    id serial PRIMARY KEY, customer_id int NOT NULL REFERENCES customers (id), address_id int REFERENCES addresses (id),
    total numeric NOT NULL
);
CREATE TABLE order_lines (
    order_id int NOT NULL REFERENCES orders (id), product_id int NOT NULL REFERENCES products (id), quantity int NOT NULL
);
CREATE TABLE refunds (id serial PRIMARY KEY, order_id int NOT NULL REFERENCES orders (id), amount numeric NOT NULL);
CREATE TABLE coupons (code text PRIMARY KEY, percent int NOT NULL);
