CREATE TABLE customers (id bigint PRIMARY KEY, email text NOT NULL, mrr numeric(12, 2));
INSERT INTO customers VALUES (1, 'ops@acme.example', 99), (2, 'it@birch.example', 19.99);
