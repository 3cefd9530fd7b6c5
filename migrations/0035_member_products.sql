-- Which products each admin has.

-- 1 for every product, including those that are made later. 0 for those in `admin_products`.
ALTER TABLE admins ADD COLUMN has_all_products BIGINT NOT NULL DEFAULT 1;

-- A row goes with its product, so a slug that is used again gives nobody the new product.
CREATE TABLE admin_products (
    admin_id SORTED_TEXT NOT NULL REFERENCES admins ON DELETE CASCADE,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    PRIMARY KEY (admin_id, product)
);
