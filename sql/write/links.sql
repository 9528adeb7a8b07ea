-- Keeps the links and the change table in step with the pictures.

CREATE OR REPLACE FUNCTION picsearch._follow_pictures() RETURNS trigger
LANGUAGE plpgsql AS $$
DECLARE
    relinked integer[];  -- the updated pictures whose tags or keys have changed, sorted
BEGIN
    IF TG_OP = 'UPDATE' THEN
        relinked := ARRAY(
            SELECT id FROM (SELECT id, key, terms FROM old_rows EXCEPT SELECT id, key, terms FROM new_rows) changed
            ORDER BY id);
    END IF;
    IF TG_OP = 'DELETE' OR relinked <> '{}' THEN
        DELETE FROM picsearch.links WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM picsearch.links l
                    WHERE (l.term, l.size, l.key) = (e.term, cardinality(p.terms), p.key))
            FROM old_rows p, unnest(p.terms) e (term)
            WHERE relinked IS NULL OR picsearch._holds(relinked, p.id)));
    END IF;
    IF TG_OP = 'INSERT' OR relinked <> '{}' THEN
        INSERT INTO picsearch.links (term, size, picture, key)
        SELECT e.term, cardinality(p.terms), p.id, p.key FROM new_rows p, unnest(p.terms) e (term)
        WHERE relinked IS NULL OR picsearch._holds(relinked, p.id) ORDER BY e.term;
    END IF;

    CASE TG_OP
    WHEN 'INSERT' THEN
        INSERT INTO picsearch.changes (picture, kind) SELECT id, 'added' FROM new_rows;
    WHEN 'UPDATE' THEN
        INSERT INTO picsearch.changes (picture, kind)
        SELECT id, CASE WHEN min(tags) @> max(tags) AND min(tags) <@ max(tags) THEN 'text' ELSE 'tags' END
        FROM (SELECT id, terms FROM old_rows
              UNION ALL SELECT id, terms FROM new_rows) either (id, tags)
        GROUP BY id;
    WHEN 'DELETE' THEN
        INSERT INTO picsearch.changes (picture, kind) SELECT id, 'removed' FROM old_rows;
        DELETE FROM picsearch.codes WHERE picture = ANY (ARRAY(SELECT id FROM old_rows));
    END CASE;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER follow_inserts AFTER INSERT ON picsearch.pictures
REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION picsearch._follow_pictures();
CREATE OR REPLACE TRIGGER follow_updates AFTER UPDATE ON picsearch.pictures
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION picsearch._follow_pictures();
CREATE OR REPLACE TRIGGER follow_deletes AFTER DELETE ON picsearch.pictures
REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION picsearch._follow_pictures();
