UPDATE picsearch.terms SET words = picsearch._words(name) WHERE words <> picsearch._words(name);
SELECT picsearch._restem();
SELECT picsearch._index_words(array_agg(id)) FROM picsearch.pictures GROUP BY id / 5000;
