-- A keyword's senses.

CREATE OR REPLACE FUNCTION picsearch.classes(keyword text, filter jsonb DEFAULT NULL)
RETURNS TABLE (tag text, score double precision, keys text[], query text)
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    live CONSTANT integer := picsearch._live();
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    word CONSTANT text COLLATE "default" := picsearch._keyword(keyword COLLATE "default");
    best CONSTANT text COLLATE "default" := picsearch._best_tag(word, predicate, picsearch._passing_ids(predicate));
    ids CONSTANT integer[] := picsearch._class_pictures(best, predicate, picsearch._keyword_sample());
BEGIN
    IF ids IS NULL OR NOT EXISTS (SELECT FROM picsearch.tag_lists l WHERE (l.run, l.tag) = (live, best)) THEN
        PERFORM picsearch._refuse_classes(keyword, 'with that tag');
    END IF;
    RETURN QUERY
    SELECT s.name, cardinality(s.members)::double precision / cardinality(ids),
           picsearch._sense_examples(live, best, s.tag, s.members), picsearch._words(best || ' ' || s.tag)
    FROM picsearch._senses(live, best, ids) s ORDER BY cardinality(s.members) DESC, s.place;
END $$;
COMMENT ON FUNCTION picsearch.classes IS
    'A keyword''s senses, largest first, each with its share of the pictures, typical ones, and the query for all';
