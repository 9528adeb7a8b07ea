-- The constants of matching and ranking. See docs/internals/matching.md.

-- What a word is worth in each place, of 1000. With all that other fields can add, a word inside a tag stays below an
-- inflected tag, and any tag below an exact title.
CREATE OR REPLACE FUNCTION picsearch._impact(place text) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE place
        WHEN 'most' THEN 1000 WHEN 'whole title' THEN 900 WHEN 'whole tag' THEN 740 WHEN 'tag' THEN 700
        WHEN 'folded tag' THEN 680 WHEN 'head of a tag' THEN 580 WHEN 'inside a tag' THEN 420 WHEN 'title' THEN 300
        WHEN 'description' THEN 160 WHEN 'parent' THEN 130 WHEN 'name' THEN 100
        WHEN 'also a tag' THEN 50 WHEN 'also title' THEN 60 WHEN 'also description' THEN 30 WHEN 'also name' THEN 10
        WHEN 'shared by a title' THEN 40 END
$$;

-- What a tag loses on a picture with too few tags to be well described, or so many that each says little.
CREATE OR REPLACE FUNCTION picsearch._most_tag_penalty() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 15';
CREATE OR REPLACE FUNCTION picsearch._tag_count_penalty(tags integer) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT greatest(2 * (3 - tags), least((tags - 20) / 4, picsearch._most_tag_penalty()), 0)
$$;

-- The share of its impact, in percent, that a stored word keeps when it is not quite what was typed.
CREATE OR REPLACE FUNCTION picsearch._share(likeness text) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE likeness WHEN 'exact' THEN 100 WHEN 'folded' THEN 97 WHEN 'joined' THEN 92 WHEN 'synonym' THEN 90
                         WHEN 'inflected' THEN 87 WHEN 'completed' THEN 80 WHEN 'a letter' THEN 5 END
$$;

-- The scores of each kind of hit lie from this to twice this. Expansions score below both.
CREATE OR REPLACE FUNCTION picsearch._least_score(kind text) RETURNS double precision
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE kind WHEN 'literal' THEN 0.5 WHEN 'widened' THEN 0.25 END::double precision $$;

-- Within these, no query costs much more than reading every picture's text once.
CREATE OR REPLACE FUNCTION picsearch._max_query_length() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 2000';
CREATE OR REPLACE FUNCTION picsearch._max_query_words() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 100';
CREATE OR REPLACE FUNCTION picsearch._max_prefixes() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 10';

-- A tsvector's own limits: its last position, and its size with some room to spare.
CREATE OR REPLACE FUNCTION picsearch._max_position() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 16383';
CREATE OR REPLACE FUNCTION picsearch._max_document_bytes() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 1000000';

-- The completions that count in a query's score. The others match too, and come last.
CREATE OR REPLACE FUNCTION picsearch._scored_completions() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 30';

-- Up to this many pictures are scored one by one sooner than an index leads to the best of them.
CREATE OR REPLACE FUNCTION picsearch._few_to_score() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 400';

-- Counting a word's pictures stops here: it is common, and more would change no choice.
CREATE OR REPLACE FUNCTION picsearch._common() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 2000';

-- A search with fewer hits than this is too narrow.
CREATE OR REPLACE FUNCTION picsearch._narrow() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 5';

-- The pictures that are looked at to judge a word, or to choose among corrections and completions.
CREATE OR REPLACE FUNCTION picsearch._word_sample() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 100';

-- Postings that are read for each hit wanted: at first, for each word, and at most before all matches are scored.
CREATE OR REPLACE FUNCTION picsearch._postings_per_hit(query text) RETURNS real
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE query WHEN 'one word' THEN 1.25 WHEN 'several' THEN 3 WHEN 'most' THEN 50 END::real
$$;

-- With more words than this, the sum of their last postings falls too slowly.
CREATE OR REPLACE FUNCTION picsearch._most_walked_words() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 4';

-- Of a longer query, only so many words score, the rarest. So scoring a picture costs less than reading its text.
CREATE OR REPLACE FUNCTION picsearch._most_scored_words() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 12';

-- A search lists the pictures that pass if they are at most this share of all. More are tested as they come up.
CREATE OR REPLACE FUNCTION picsearch._listed_share() RETURNS real LANGUAGE sql IMMUTABLE AS 'SELECT 0.02::real';

-- A word that no more pictures have than this may be their slip.
CREATE OR REPLACE FUNCTION picsearch._rare() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 2';

-- Lengths of words. Under a short one, every neighbour is a word too; a long one has hardly any.
CREATE OR REPLACE FUNCTION picsearch._letters(word text) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE word WHEN 'half' THEN 3 WHEN 'short' THEN 4 WHEN 'middling' THEN 6 WHEN 'long' THEN 9
                     WHEN 'longest' THEN 30 END
$$;

-- People make few slips in one query, and put few words around a title. These bound the cost of a long query.
CREATE OR REPLACE FUNCTION picsearch._most_widened_tokens() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 30';
CREATE OR REPLACE FUNCTION picsearch._most_suspects() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 4';
CREATE OR REPLACE FUNCTION picsearch._most_extra_words() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 4';

-- Each synonym of each word of a query is looked up, so this bounds a query's cost.
CREATE OR REPLACE FUNCTION picsearch._most_synonyms() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 20';
