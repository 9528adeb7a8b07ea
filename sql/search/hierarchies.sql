-- The words under and over a word in the pictures' own hierarchies.

-- The levels around a folded word, in a sample of the pictures that have it and pass, with how much lower each lies.
CREATE OR REPLACE FUNCTION picsearch._levels_around(word text, predicate picsearch.predicate, passing_ids integer[])
RETURNS TABLE (name text, steps bigint) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    noun CONSTANT text := picsearch._noun(word);
    spelled CONSTANT text := nullif(picsearch._words(word), '');
    match CONSTANT tsquery := picsearch._tsquery((
        SELECT string_agg(picsearch._phrase(words), '|')
        FROM (SELECT words FROM picsearch._inflections(spelled, picsearch._language()) UNION SELECT spelled) forms));
BEGIN
    RETURN QUERY
    WITH paths (path) AS (
        SELECT jsonb_array_elements((SELECT hierarchies FROM picsearch.pictures WHERE id = picture)) FROM (
            SELECT picture FROM picsearch._containing(match, predicate, passing_ids) LIMIT picsearch._keyword_sample()
        ) sample LIMIT picsearch._most_paths())
    SELECT DISTINCT other.name, other.place - own.place FROM (SELECT DISTINCT path FROM paths) different, LATERAL (
        SELECT place FROM jsonb_array_elements_text(path) WITH ORDINALITY level (name, place)
        WHERE picsearch._noun(picsearch.fold(name)) = noun LIMIT 1
    ) own, jsonb_array_elements_text(path) WITH ORDINALITY other (name, place)
    WHERE other.place <> own.place;
END $$;
