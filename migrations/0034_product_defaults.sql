-- A setting that is missing from a product's JSON takes the default of a new product. Products
-- stored before these three settings existed must keep their order, start no new mail and show no
-- new sections, so they are given those values in writing.

UPDATE products
    SET settings = '{"order":"confirmed"'
        || CASE WHEN settings = '{}' THEN '' ELSE ',' END || substr(settings, 2)
    WHERE slug IN (SELECT slug FROM products CROSS JOIN jsonb_each('[' || settings || ']', '$') AS s
        WHERE s.value->>'order' IS NULL);

-- Every product now has an order, so a comma can always follow what is put in front.
UPDATE products SET settings = '{"remind_unconfirmed":false,' || substr(settings, 2)
    WHERE slug IN (SELECT slug FROM products CROSS JOIN jsonb_each('[' || settings || ']', '$') AS s
        WHERE s.value->>'remind_unconfirmed' IS NULL);

UPDATE products SET settings = '{"starter_page":false,' || substr(settings, 2)
    WHERE slug IN (SELECT slug FROM products CROSS JOIN jsonb_each('[' || settings || ']', '$') AS s
        WHERE s.value->>'starter_page' IS NULL);
