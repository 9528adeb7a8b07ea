-- The limits of a picture's size.

-- Why a picture is refused, or null.
CREATE OR REPLACE FUNCTION picsearch._fault(picture picsearch.incoming) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN coalesce(octet_length(picture.key), 0) NOT BETWEEN 1 AND 1000 THEN 'its key must have 1 to 1000 bytes'
        WHEN cardinality(picture.tags) > 10000 THEN 'it may have at most 10000 tags'
        WHEN picture.tags::varchar(250)[]::text[] <> picture.tags THEN 'a tag may have at most 250 characters'
        WHEN octet_length(picture.title) > 10000 THEN 'its title may have at most 10000 bytes'
        WHEN octet_length(picture.description) > 100000 THEN 'its description may have at most 100000 bytes'
        WHEN jsonb_typeof(picture.attributes) <> 'object' THEN 'its attributes must map names to values'
        WHEN octet_length(picture.attributes::text) > 100000 THEN 'its attributes may have at most 100000 bytes'
        WHEN octet_length(picture.hierarchies::text) > 100000 OR picture.hierarchies @? 'strict $[*] ? (@.size() > 30)'
            THEN 'its hierarchies may have at most 30 levels and 100000 bytes'
    END
$$;
