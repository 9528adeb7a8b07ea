-- The limits of a picture's size. Each lies far above real use, and keeps a row of an index within its page.

-- A message with a limit in it, if a size is over that limit.
CREATE OR REPLACE FUNCTION picsearch._over(size integer, most integer, message text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN size > most THEN format(message, most) END
$$;

-- Why some tags are refused, or null.
CREATE OR REPLACE FUNCTION picsearch._tags_fault(tags text[]) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce(
        picsearch._over(cardinality(tags), 10000, 'it may have at most %s tags'),
        CASE WHEN array_ndims(tags) > 1 THEN 'its tags must be a plain list'
             WHEN tags::varchar(250)[]::text[] <> tags THEN 'a tag may have at most 250 characters' END)
$$;

-- Why a picture is refused, or null.
CREATE OR REPLACE FUNCTION picsearch._fault(picture picsearch.pictures) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce(
        CASE WHEN coalesce(picture.key, '') = '' THEN 'its key must have a character'
             WHEN jsonb_typeof(picture.attributes) <> 'object' THEN 'its attributes must map names to values'
             WHEN jsonb_typeof(picture.hierarchies) <> 'array'
                 OR picture.hierarchies @? 'strict $[*] ? (@.type() != "array")'
                 THEN 'its hierarchies must be lists of keywords'
             WHEN picture.hierarchies @? 'strict $[*] ? (@.size() > 30)'
                 THEN 'a hierarchy may have at most 30 levels'
             WHEN picture.hierarchies @? 'strict $[*][*] ? (@.type() != "string" || @ like_regex "^.{250}." flag "s")'
                 THEN 'a level of a hierarchy must be text of at most 250 characters' END,
        picsearch._over(octet_length(picture.key), 1000, 'its key must have at most %s bytes'),
        picsearch._tags_fault(picture.tags),
        picsearch._over(octet_length(picture.title), 10000, 'its title may have at most %s bytes'),
        picsearch._over(octet_length(picture.description), 100000, 'its description may have at most %s bytes'),
        picsearch._over(octet_length(picture.attributes::text), 100000, 'its attributes may have at most %s bytes'),
        picsearch._over(octet_length(picture.hierarchies::text), 100000, 'its hierarchies may have at most %s bytes'))
$$;

-- The number from 0 to 1 that a text spells, or null.
CREATE OR REPLACE FUNCTION picsearch._fraction(spelled text) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF spelled ~* '^\s*[+-]?([0-9]{1,30}[.]?|[0-9]{0,30}[.][0-9]{1,30})(e[+-]?[0-9]{1,3})?\s*$' THEN
        -- Rounded, since the least numerics are no floats.
        RETURN CASE WHEN spelled::numeric BETWEEN 0 AND 1 THEN trim_scale(round(spelled::numeric, 30)) END;
    END IF;
    RETURN NULL;
END $$;
