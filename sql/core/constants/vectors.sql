-- The constants of the search among vectors.

-- Places beyond those wanted that are always scored, so that pictures which tie for the last are seldom cut.
CREATE OR REPLACE FUNCTION picsearch._tie_margin() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 50';

-- The shortlist of embeddings for each place wanted, where no run has measured it: a word needs about this many.
CREATE OR REPLACE FUNCTION picsearch._unmeasured_shortlist() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 20';

-- Codes that are scanned in their cells in the time that it takes to find one passing picture and its code.
CREATE OR REPLACE FUNCTION picsearch._lookup_cost() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 6';
