-- The live run's groups of copies, as they stand now.

-- The keys that a user has marked as different from one.
CREATE OR REPLACE FUNCTION picsearch._marked(picture text) RETURNS TABLE (key text) LANGUAGE sql STABLE AS $$
    SELECT d.other FROM picsearch.different d WHERE d.key = picture
    UNION ALL SELECT d.key FROM picsearch.different d WHERE d.other = picture
$$;

-- One row if a picture is still in its group. It leaves when its pixels change, or by a mark with a better copy.
CREATE OR REPLACE FUNCTION picsearch._stays(member picsearch.duplicate_members, its_key text)
RETURNS TABLE (stays boolean) LANGUAGE sql STABLE AS $$
    SELECT true
    WHERE NOT EXISTS (
        SELECT FROM picsearch.changes c WHERE c.picture = member.picture AND c.run IS NULL AND c.kind = 'look' OFFSET 0)
    AND NOT EXISTS (
        SELECT FROM picsearch._marked(its_key) marked
        WHERE (SELECT better.number = member.number AND better.place < member.place
               FROM picsearch.duplicate_members better
               WHERE better.run = member.run
                   AND better.picture = (SELECT id FROM picsearch.pictures p WHERE p.key = marked.key))
        OFFSET 0)
$$;

-- The number of a picture's group, or null.
CREATE OR REPLACE FUNCTION picsearch._duplicate_group(wanted integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT m.number FROM picsearch.duplicate_members m, picsearch.pictures p, picsearch._stays(m, p.key)
            WHERE m.run = (SELECT picsearch._live()) AND m.picture = wanted AND p.id = wanted);
END $$;
