-- A user's word that two pictures are not copies.

CREATE OR REPLACE FUNCTION picsearch._mark(one text, another text, different boolean, filter jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    within CONSTANT picsearch.predicate := picsearch._within(picsearch._compile_filter(filter));
    ids CONSTANT integer[] := ARRAY[(picsearch._picture(one, within)).id, (picsearch._picture(another, within)).id];
    lesser CONSTANT text COLLATE "C" := least(one COLLATE "C", another);
    greater CONSTANT text COLLATE "C" := greatest(one COLLATE "C", another);
BEGIN
    IF lesser = greater THEN
        PERFORM picsearch._refuse('A picture cannot differ from itself. Give two keys.');
    ELSIF different THEN
        INSERT INTO picsearch.different (key, other) VALUES (lesser, greater) ON CONFLICT DO NOTHING;
    ELSE
        DELETE FROM picsearch.different WHERE key = lesser AND other = greater;
    END IF;
    IF FOUND THEN
        INSERT INTO picsearch.changes (picture, kind) SELECT unnest(ids), 'different';
    END IF;
    RETURN FOUND;
END $$;
