-- What depends on the collection's language: inflections and stop words.

CREATE OR REPLACE FUNCTION picsearch._language() RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((SELECT value FROM picsearch.settings WHERE name = 'language'), 'english');
END $$;

-- The server's stemmer for a language. It gives nothing for a stop word.
CREATE OR REPLACE FUNCTION picsearch._snowball(word text, language text) RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ts_lexize(('pg_catalog.' || language || '_stem')::regdictionary, word)
$$;

-- The words that an English word may be a plural or a participle of. A guess that is no word does no harm.
-- Unlike a stemmer, this keeps "anime" from "animal", and is the same on every server.
CREATE OR REPLACE FUNCTION picsearch._english_stems(word text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    irregular CONSTANT jsonb := '{"children": ["child"], "people": ["person"], "feet": ["foot"], "teeth": ["tooth"],
        "geese": ["goose"], "mice": ["mouse"], "lice": ["louse"], "oxen": ["ox"], "cacti": ["cactus"],
        "fungi": ["fungus"], "larvae": ["larva"], "leaves": ["leaf"], "lying": ["lie"], "dying": ["die"],
        "skiing": ["ski"], "skies": ["sky"], "news": [], "lens": [], "species": [], "shorts": [], "jeans": [],
        "goods": [], "mars": [], "paris": [], "wales": [], "omen": [], "ramen": [], "evening": [], "wedding": [],
        "earring": [], "herring": [], "stocking": [], "clothing": [], "clothes": [], "bowling": [], "boxing": [],
        "icing": [], "outing": [], "inning": [], "wicked": [], "rugged": [], "united": []}'::jsonb;
    root text;
BEGIN
    IF irregular ? word THEN
        RETURN ARRAY(SELECT jsonb_array_elements_text(irregular -> word));
    ELSIF word LIKE '%___s' AND word NOT LIKE '%ss' THEN
        RETURN ARRAY[left(word, -1)] || CASE
            WHEN word NOT LIKE '%es' THEN NULL
            WHEN word LIKE '%__ies' THEN ARRAY[left(word, -3) || 'y']
            WHEN word COLLATE "C" ~ '(l|r|ea|oa|oo|ie|i)ves$' THEN ARRAY[left(word, -3) || 'f', left(word, -3) || 'fe']
            WHEN word COLLATE "C" ~ '(..o|[aius]s|x|z|[cs]h)es$' THEN ARRAY[left(word, -2)] END;
    ELSIF word LIKE '%men' THEN
        RETURN ARRAY[left(word, -2) || 'an'];
    ELSIF word LIKE '%___ing' OR word LIKE '%___ed' AND word NOT LIKE '%eed' THEN
        root := left(word, CASE WHEN word LIKE '%g' THEN -3 ELSE -2 END);
        RETURN CASE
            WHEN root COLLATE "C" !~ '[aeiouy]' THEN NULL  -- string
            WHEN word LIKE '%ied' THEN ARRAY[left(root, -1) || 'y']
            WHEN root COLLATE "C" ~ '..(bb|dd|gg|mm|nn|pp|rr|tt)$|....ll$' THEN ARRAY[root, left(root, -1)]  -- running
            WHEN root COLLATE "C" ~ '^[^aeiou]*[aeiou][^aeiouwxy]$' THEN ARRAY[root || 'e']  -- caring is no car
            ELSE ARRAY[root, root || 'e'] END;
    END IF;
    RETURN NULL;
END $$;

-- A folded word and its stems. Two words are forms of one if these overlap, so a word always matches itself.
CREATE OR REPLACE FUNCTION picsearch._stems(word text, language text DEFAULT picsearch._language()) RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY[word] || CASE language WHEN 'english' THEN picsearch._english_stems(word) WHEN 'none' THEN NULL
                                        ELSE picsearch._snowball(word, language) END
$$;

-- The same for some words run together, so that "ice cream" is "icecream".
CREATE OR REPLACE FUNCTION picsearch._phrase_stems(words text, language text) RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT picsearch._stems(picsearch._lexeme(replace(words, ' ', '')), language)
$$;

-- Whether a word need not match. It comes in lower case with its accents, so "thé" is not "the". The server's lists
-- hold words that name things too, such as "can", "down" and "été".
CREATE OR REPLACE FUNCTION picsearch._is_stop_word(word text, language text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT CASE language WHEN 'none' THEN false WHEN 'english' THEN word = ANY (
        '{a, an, the, and, or, not, but, of, in, on, at, to, for, from, by, with, without, into, onto, upon, as, about,
          over, under, through, during, between, against, while, is, are, was, were, be, been, being, has, have, had,
          do, does, did, i, me, my, we, our, you, your, he, him, his, she, her, it, its, they, them, their, this, that,
          these, those, there, some, any, very, which, what, where, when, who}'::text[])
        ELSE word NOT IN ('été', 'ton', 'estado', 'estados', 'weg') AND picsearch._snowball(word, language) = '{}' END
$$;

-- Whether a word is the English name of a common thing. If no picture has "plane", that does not make it "plate".
CREATE OR REPLACE FUNCTION picsearch._is_thing(word text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM picsearch.settings, unnest(picsearch._stems(word, 'english')) stem
                   WHERE name = 'things' AND (stem = word OR word LIKE '%s') AND strpos(value, ' ' || stem || ' ') > 0);
END $$;

-- Whether a word only says that a picture is wanted, as in "photo of a horse".
CREATE OR REPLACE FUNCTION picsearch._is_filler(word text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT rtrim(word, 's') IN ('photo', 'photograph', 'picture', 'pic', 'image', 'foto', 'bild', 'bilder', 'imagen')
$$;
