-- Keeps the table of ancestors in step with the pictures' hierarchies.

CREATE OR REPLACE FUNCTION picsearch._follow_hierarchies() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM picsearch.ancestors WHERE picture = OLD.id;
    INSERT INTO picsearch.ancestors (picture, broader, narrower, name, distance)
    SELECT DISTINCT NEW.id, picsearch.fold(above.name), picsearch.fold(below.name), above.name, below.n - above.n
    FROM jsonb_array_elements(NEW.hierarchies) path,
         jsonb_array_elements_text(path) WITH ORDINALITY above (name, n),
         jsonb_array_elements_text(path) WITH ORDINALITY below (name, n)
    WHERE above.n < below.n;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER hierarchies_inserted AFTER INSERT ON picsearch.pictures
FOR EACH ROW WHEN (NEW.hierarchies IS NOT NULL) EXECUTE FUNCTION picsearch._follow_hierarchies();
CREATE OR REPLACE TRIGGER hierarchies_updated AFTER UPDATE ON picsearch.pictures
FOR EACH ROW WHEN (NEW.hierarchies IS DISTINCT FROM OLD.hierarchies) EXECUTE FUNCTION picsearch._follow_hierarchies();
CREATE OR REPLACE TRIGGER hierarchies_deleted AFTER DELETE ON picsearch.pictures
FOR EACH ROW WHEN (OLD.hierarchies IS NOT NULL) EXECUTE FUNCTION picsearch._follow_hierarchies();
