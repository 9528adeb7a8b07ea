-- Similar pictures.

CREATE OR REPLACE FUNCTION picsearch._similar(
    keys text[], unlike text[], tags text[], look jsonb,
    by_what text, signature text, metric text, cutoff text, filter jsonb, cursor text, max_hits integer)
RETURNS SETOF picsearch.hit LANGUAGE plpgsql STABLE
SET jit = off SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    predicate CONSTANT picsearch.predicate := picsearch._compile_filter(filter);
    checked CONSTANT boolean := picsearch._check_limit(max_hits);
    subjects CONSTANT picsearch.subject[] := picsearch._subjects(
        picsearch._comparison(by_what, signature, metric), keys, unlike, tags, look, predicate);
BEGIN
    RETURN QUERY SELECT * FROM picsearch._similar_hits(
        subjects, NULL, predicate, cutoff, picsearch._read_cursor(cursor), max_hits);
END $$;

CREATE OR REPLACE FUNCTION picsearch.similar_page(
    picture text[] DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code', max_hits integer DEFAULT 20,
    cutoff text DEFAULT 'auto', filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine', tags text[] DEFAULT NULL,
    cursor text DEFAULT NULL, unlike text[] DEFAULT NULL, look jsonb DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch._similar(
        picture COLLATE "default", unlike COLLATE "default", tags COLLATE "default", look, by COLLATE "default",
        signature COLLATE "default", metric COLLATE "default", cutoff COLLATE "default", filter, $9 COLLATE "default",
        max_hits)
$$;
COMMENT ON FUNCTION picsearch.similar_page IS
    'As similar, but an empty page is one row with no key, which still tells the threshold';

CREATE OR REPLACE FUNCTION picsearch.similar(
    picture text DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code', max_hits integer DEFAULT 20,
    cutoff anycompatible DEFAULT 'auto'::text, filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine',
    tags text[] DEFAULT NULL, cursor text DEFAULT NULL, unlike text[] DEFAULT NULL, look jsonb DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch.similar_page(
        array_remove(ARRAY[picture], NULL), by, signature, max_hits, cutoff::text, filter, metric, tags, $9,
        unlike, look) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.similar(
    text, text, text, integer, anycompatible, jsonb, text, text[], text, text[], jsonb)
    IS 'The pictures most like a stored picture, or like the tags or the look of another, best first';

-- An untyped literal, a null and a call without `picture` all go to the function above.
CREATE OR REPLACE FUNCTION picsearch.similar(
    picture text[], by text DEFAULT 'both', signature text DEFAULT 'code', max_hits integer DEFAULT 20,
    cutoff anycompatible DEFAULT 'auto'::text, filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine',
    tags text[] DEFAULT NULL, cursor text DEFAULT NULL, unlike text[] DEFAULT NULL, look jsonb DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch.similar_page(
        picture, by, signature, max_hits, cutoff::text, filter, metric, tags, $9, unlike, look) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.similar(
    text[], text, text, integer, anycompatible, jsonb, text, text[], text, text[], jsonb)
    IS 'The pictures most like several stored pictures, best first';
