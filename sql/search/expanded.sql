-- The pictures that a search finds by expansion.

CREATE OR REPLACE FUNCTION picsearch._expanded(
    keywords picsearch.keyword[], unwanted tsquery, cutoff text, predicate picsearch.predicate, passing_ids integer[],
    after picsearch.ranked, wanted integer)
RETURNS picsearch.ranked[] LANGUAGE sql STABLE RETURN '{}'::picsearch.ranked[];

CREATE OR REPLACE FUNCTION picsearch._hyponyms(word text) RETURNS integer[]
LANGUAGE sql STABLE AS $$ SELECT ARRAY(SELECT term FROM picsearch._hyponyms(word, NULL, NULL)) $$;
