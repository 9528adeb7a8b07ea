-- Similar pictures.

CREATE OR REPLACE FUNCTION picsearch.similar(
    picture text DEFAULT NULL, by text DEFAULT 'both', signature text DEFAULT 'code', max_hits integer DEFAULT 20,
    cutoff anycompatible DEFAULT 'auto'::text, filter jsonb DEFAULT NULL, metric text DEFAULT 'cosine',
    tags text[] DEFAULT NULL, cursor text DEFAULT NULL)
RETURNS TABLE (key text, score double precision, title text, attributes jsonb, reason text, via text[],
               threshold double precision, cursor text)
LANGUAGE sql STABLE AS $$
    SELECT * FROM picsearch._similar(picture, tags, NULL, by, signature, metric, cutoff::text, filter, $9, max_hits) hit
    WHERE hit.key IS NOT NULL
$$;
COMMENT ON FUNCTION picsearch.similar IS 'The pictures most like a stored picture, or like a set of tags, best first';
