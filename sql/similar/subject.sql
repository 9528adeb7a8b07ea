-- The subject: the picture that others are compared with, and the score of each against it.

-- A subject from a stored picture's key, or from `tags` and a `look`:
-- {hash16, descriptor, codes: [{space, version, code}]}.
CREATE OR REPLACE FUNCTION picsearch._subject(
    key text, tags text[], look jsonb, by_what text, signature text, metric text, keyword text DEFAULT NULL)
RETURNS picsearch.subject LANGUAGE plpgsql STABLE AS $$
DECLARE
    s picsearch.subject;
    stored picsearch.pictures;
    has_tags boolean;
    has_look boolean;
BEGIN
    PERFORM picsearch._check_choice('by', by_what, 'both', 'tags', 'look'),
        picsearch._check_choice('metric', metric, 'cosine', 'pearson', 'intersection', 'euclidean', 'manhattan'),
        picsearch._check_choice('signature', signature, VARIADIC
            ARRAY['code', 'hash16', 'descriptor'] || CASE WHEN keyword IS NOT NULL THEN ARRAY['semantic'] END);
    IF (key IS NULL) = (tags IS NULL AND look IS NULL) THEN
        PERFORM picsearch._refuse('Give either the key of a stored picture, or the tags or image of another.');
    ELSIF key IS NULL THEN
        PERFORM picsearch._refuse(format('The tags are refused: %s.', fault))
        FROM picsearch._fault(('key', tags, NULL, NULL, NULL, NULL)) fault WHERE fault IS NOT NULL;
        s.tags := ARRAY(SELECT DISTINCT picsearch.fold(tag) FROM unnest(tags) tag WHERE picsearch.fold(tag) <> '');
        has_tags := cardinality(s.tags) > 0;
    ELSE
        stored := picsearch._picture(key);
        s.picture := stored.id;
        has_tags := stored.sizes[1] > 0;
    END IF;
    s.signature := signature;
    s.metric := metric;
    s.keyword := keyword;
    s.run := picsearch._live();

    IF by_what <> 'tags' AND signature IN ('code', 'semantic') THEN
        -- Embeddings come before features, if another picture has one to compare with.
        SELECT c.space, c.version, c.code INTO s.space, s.version, s.code FROM (
            SELECT * FROM picsearch.codes WHERE picture = s.picture
            UNION ALL SELECT * FROM jsonb_populate_recordset(NULL::picsearch.codes, look -> 'codes')) c
        WHERE (SELECT true FROM picsearch.codes other WHERE (other.space, other.version) = (c.space, c.version)
                   AND other.picture IS DISTINCT FROM s.picture ORDER BY other.cell LIMIT 1)
        -- After a rollback, the live run's classes may be older than the newest projection.
        ORDER BY c.space = 'features', c.space, signature = 'semantic' AND c.version > s.run, c.version DESC LIMIT 1;
    ELSIF by_what <> 'tags' THEN
        SELECT i.hash16, i.descriptor INTO s.hash16, s.descriptor FROM (
            SELECT * FROM picsearch.images WHERE picture = s.picture
            UNION ALL SELECT * FROM jsonb_populate_record(NULL::picsearch.images, look) WHERE look IS NOT NULL) i;
    END IF;
    has_look := s.code IS NOT NULL OR s.hash16 IS NOT NULL;
    has_tags := has_tags AND by_what <> 'look';
    s.mode := CASE WHEN has_tags AND has_look THEN 'both' WHEN has_tags THEN 'tags' WHEN has_look THEN 'look' END;
    RETURN s;
END $$;

-- Some pictures with their similarity to a subject, which is left out. It needs its weights, unless the scores by
-- tags are given.
CREATE OR REPLACE FUNCTION picsearch._scored(s picsearch.subject, ids integer[], tag_scores real[] DEFAULT NULL)
RETURNS picsearch.ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    scale CONSTANT record := picsearch._look_scale(s);
    second CONSTANT picsearch.codes := picsearch._second_look(s);
BEGIN
    RETURN ARRAY(
        SELECT (p.id, p.key,
                picsearch._rounded(picsearch._fuse(s.mode, tags.score, look.score, scale.chance, scale.alike)),
                s.mode, NULL)::picsearch.ranked
        FROM (SELECT unnest(ids), unnest(tag_scores)) given (id, score)
        CROSS JOIN LATERAL (SELECT id, key, terms, sizes FROM picsearch.pictures WHERE id = given.id OFFSET 0) p
        LEFT JOIN LATERAL (
            SELECT given.score WHERE tag_scores IS NOT NULL AND p.sizes[1] > 0
            UNION ALL SELECT * FROM picsearch._tag_score(s, p.id, p.terms, p.sizes) WHERE tag_scores IS NULL
            OFFSET 0) tags ON true
        LEFT JOIN LATERAL (SELECT * FROM picsearch._look_score(s, second, p.id) OFFSET 0) look ON true
        WHERE p.id IS DISTINCT FROM s.picture);
END $$;
