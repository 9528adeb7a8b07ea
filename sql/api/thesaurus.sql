-- The thesaurus. Changes to it take turns, while readers and writers of pictures go on.

CREATE OR REPLACE FUNCTION picsearch.import_thesaurus(broader text[], narrower text[]) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    pairs integer;
BEGIN
    LOCK picsearch.thesaurus IN EXCLUSIVE MODE;
    pairs := picsearch._add_pairs(broader COLLATE "default", narrower COLLATE "default");
    PERFORM picsearch._refile_tags();
    RETURN pairs;
END $$;
COMMENT ON FUNCTION picsearch.import_thesaurus IS
    'Puts each narrower word under the broader word in the same place, and gives the number of pairs';

CREATE OR REPLACE FUNCTION picsearch.clear_thesaurus() RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    pairs integer;
BEGIN
    LOCK picsearch.thesaurus IN EXCLUSIVE MODE;
    DELETE FROM picsearch.thesaurus;
    GET DIAGNOSTICS pairs = ROW_COUNT;
    PERFORM picsearch._refile_tags();
    RETURN pairs;
END $$;
COMMENT ON FUNCTION picsearch.clear_thesaurus IS 'Takes back every import, and gives the number of pairs';
