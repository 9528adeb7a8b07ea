-- Keeps the table attribute_values in step with the pictures.

CREATE OR REPLACE FUNCTION picsearch._follow_attributes() RETURNS trigger
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    gone picsearch.attribute_values[];
    come picsearch.attribute_values[];
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO picsearch.attribute_values (picture, is_first, name, value, key)
        SELECT p.id, v.is_first, v.name, v.value, p.key FROM new_rows p, picsearch._attribute_values(p.attributes) v;
        RETURN NULL;
    ELSIF TG_OP = 'DELETE' THEN
        gone := ARRAY(SELECT (p.id, v.is_first, v.name, v.value, p.key)::picsearch.attribute_values
                      FROM old_rows p, picsearch._attribute_values(p.attributes) v);
    ELSE  -- a value that is there before and after stands twice, and is left alone
        SELECT array_agg(entry) FILTER (WHERE NOT is_new), array_agg(entry) FILTER (WHERE is_new) INTO gone, come FROM (
            SELECT (p.id, v.is_first, v.name, v.value, p.key)::picsearch.attribute_values, bool_or(p.is_new)
            FROM (SELECT id, key, attributes, false FROM old_rows
                  UNION ALL SELECT id, key, attributes, true FROM new_rows) p (id, key, attributes, is_new),
                 picsearch._attribute_values(p.attributes) v
            GROUP BY p.id, v.is_first, v.name, v.value, p.key HAVING count(*) = 1) changed (entry, is_new);
    END IF;
    DELETE FROM picsearch.attribute_values WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM picsearch.attribute_values v WHERE (v.name, v.value, v.key) = (g.name, g.value, g.key))
        FROM unnest(gone) g));
    INSERT INTO picsearch.attribute_values SELECT * FROM unnest(come);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER attributes_inserted AFTER INSERT ON picsearch.pictures
REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION picsearch._follow_attributes();
CREATE OR REPLACE TRIGGER attributes_updated AFTER UPDATE ON picsearch.pictures
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION picsearch._follow_attributes();
CREATE OR REPLACE TRIGGER attributes_deleted AFTER DELETE ON picsearch.pictures
REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION picsearch._follow_attributes();
