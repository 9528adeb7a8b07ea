-- No picture changes here, so no trigger need follow.
ALTER TABLE picsearch.pictures DISABLE TRIGGER USER;
UPDATE picsearch.pictures SET measures = picsearch._measures(attributes)
WHERE picsearch._measures(attributes) IS NOT NULL;
ALTER TABLE picsearch.pictures ENABLE TRIGGER USER;

INSERT INTO picsearch.attribute_values (picture, is_first, name, value, key)
SELECT p.id, v.is_first, v.name, v.value, p.key FROM picsearch.pictures p, picsearch._attribute_values(p.attributes) v;
