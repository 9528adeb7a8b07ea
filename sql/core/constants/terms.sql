-- The kinds of term, as the column terms.field has them.

CREATE OR REPLACE FUNCTION picsearch._tag_field() RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 1;
CREATE OR REPLACE FUNCTION picsearch._word_field() RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 2;
