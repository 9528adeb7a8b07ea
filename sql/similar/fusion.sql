-- What a score by look means for each signature, and similarity by both tags and look.

-- Whether a projection is learned. It takes a run with 16 pictures: see FEW in codes.py.
CREATE OR REPLACE FUNCTION picsearch._is_learned(in_space text, in_version integer) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM picsearch.projections WHERE (space, version) = (in_space, in_version) AND pictures >= 16);
END $$;

-- The calibration of a signature's scores, measured on photographs. Half of all unrelated pairs reach `chance`, a tenth
-- reach `alike`, and `same` is usual for two shots of one scene. For the `gate`, see _calibration.
CREATE OR REPLACE FUNCTION picsearch._look_scale(
    s picsearch.subject, OUT chance double precision, OUT alike double precision, OUT same double precision,
    OUT gate double precision)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    marks double precision[] := CASE CASE s.signature WHEN 'descriptor' THEN s.metric ELSE s.signature END
        WHEN 'code' THEN CASE s.space WHEN 'features' THEN '{0.5, 0.55, 0.82}'
            ELSE '{0.5, 0.55, 0.86, 0.5}' END  -- a model also scores other scenes high, if they show the same things
        WHEN 'hash16' THEN '{0.6, 0.83, 1}'
        WHEN 'semantic' THEN '{0.5, 0.8, 1}'
        WHEN 'cosine' THEN '{0.6, 0.79, 0.96}'
        WHEN 'pearson' THEN '{0.67, 0.82, 0.97}'
        WHEN 'euclidean' THEN '{0.88, 0.92, 0.965}'
        ELSE '{0.61, 0.72, 0.87}' END;  -- intersection and manhattan, which agree on histograms
BEGIN
    IF s.signature = 'code' AND s.space = 'features' AND NOT picsearch._is_learned(s.space, s.version) THEN
        marks := '{0.72, 0.79, 0.9}';  -- the features are not centred yet, so any two codes agree in most bits
    END IF;
    chance := marks[1];
    alike := marks[2];
    same := marks[3];
    gate := coalesce(marks[4], picsearch._close_share());
END $$;

-- The code of a subject's pixels, if it is compared by both and by an embedding. An embedding says much the same as
-- the tags, while colour and texture add to them.
CREATE OR REPLACE FUNCTION picsearch._second_look(s picsearch.subject) RETURNS picsearch.codes
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF s.mode = 'both' AND s.signature = 'code' AND s.space <> 'features' THEN
        RETURN (SELECT c FROM picsearch.codes c
                WHERE picture = s.picture AND space = 'features' AND picsearch._is_learned(space, version)
                ORDER BY version DESC LIMIT 1);
    END IF;
    RETURN NULL;
END $$;

-- A score by look on the scale of scores by tags: 0 at chance, and small at `alike`: a weak signature counts little.
CREATE OR REPLACE FUNCTION picsearch._lift(look double precision, chance double precision, alike double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE AS $$
    SELECT picsearch._alike_lift() * greatest(look - chance, 0) / (alike - chance)
$$;

-- The score for a mode. By both it is the mean.
CREATE OR REPLACE FUNCTION picsearch._fuse(
    mode text, tags double precision, look double precision, chance double precision, alike double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN mode = 'tags' THEN tags
                WHEN mode = 'look' THEN look
                WHEN look IS NULL THEN tags * (1 + picsearch._missing_share()) / 2
                WHEN tags IS NULL THEN picsearch._lift(look, chance, alike) * (1 + picsearch._missing_share()) / 2
                ELSE (tags + picsearch._lift(look, chance, alike)) / 2 END
$$;

-- For each id, its score by look, with a part from the second look where both pictures have one, fused with `by_tags`.
CREATE OR REPLACE FUNCTION picsearch._fused(s picsearch.subject, ids integer[], by_tags double precision[])
RETURNS double precision[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    scale CONSTANT record := picsearch._look_scale(s);
    second CONSTANT picsearch.codes := picsearch._second_look(s);
BEGIN
    RETURN ARRAY(
        SELECT picsearch._fuse(s.mode, given.tags, look.score, scale.chance, scale.alike)
        FROM (SELECT unnest(ids), unnest(by_tags)) given (id, tags) LEFT JOIN LATERAL (
            SELECT CASE WHEN second.code IS NULL THEN score ELSE score + picsearch._features_share() * coalesce((
                SELECT picsearch._code_similarity(code, second.code) - score FROM picsearch.codes
                WHERE (picture, space, version) = (given.id, second.space, second.version)), 0) END AS score
            FROM picsearch._look_scores(s) WHERE s.mode <> 'tags' AND picture = given.id OFFSET 0) look ON true);
END $$;
