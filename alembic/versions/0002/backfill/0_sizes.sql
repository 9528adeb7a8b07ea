-- The view tfidf used this column until it was replaced.
ALTER TABLE picsearch.pictures DROP sizes;
