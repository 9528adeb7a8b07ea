"""The SQL that a host would write by hand, on the tables of `synthetic.PEER_TABLES`."""

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_samples


def full_text(words: str = "word", passing: str | None = None, end: str = "ts_rank(document, query) DESC") -> str:
    """PostgreSQL's own search for a draw's words, among the pictures that pass one of its filters."""
    condition = f"AND attributes @> %({passing})s" if passing else ""
    return f"""
SELECT key, title FROM photos, plainto_tsquery('english', %({words})s) query WHERE document @@ query {condition}
ORDER BY {end}, key LIMIT 20"""


MATCHES = "FROM photos WHERE document @@ plainto_tsquery('english', %(word)s) "
COUNT = "SELECT count(*) " + MATCHES
BY_RANGE = "SELECT width_bucket((attributes -> 'owner')::integer, '{100, 500}'), count(*) " + MATCHES + "GROUP BY 1"
TWO_TAGS = """
SELECT key, title FROM taggings a JOIN taggings b USING (photo) JOIN photos ON id = photo
WHERE a.tag = %(word)s AND b.tag = %(other_word)s ORDER BY a.tf DESC, photo LIMIT 20"""
ONE_TAG = "SELECT key, title FROM taggings JOIN photos ON id = photo WHERE tag = %(word)s "
IN_REGION = ONE_TAG + "AND attributes @> %(region)s ORDER BY tf DESC, photo LIMIT 20"
BY_CODE = "ORDER BY bit_count(code # (SELECT code FROM photos WHERE key = %(key)s)), key LIMIT 20"
BY_BOTH = """
SELECT p.key, p.title FROM photos clicked, taggings JOIN photos p ON id = photo
WHERE tag = %(word)s AND clicked.key = %(key)s
ORDER BY bit_count(p.code # clicked.code) / 256.0 - tf * (
    SELECT count(*) FROM taggings own WHERE photo = p.id AND tag IN (SELECT tag FROM taggings WHERE photo = clicked.id)
), key LIMIT 20"""
SCAN = "SELECT key FROM photos " + BY_CODE
NEAREST_CODES = "SELECT code FROM photos " + BY_CODE.replace("LIMIT 20", "LIMIT 301")
SELF_JOIN = """
SELECT key, title FROM photos JOIN (
    SELECT b.photo, count(*) FROM taggings a JOIN taggings b USING (tag)
    WHERE a.photo = (SELECT id FROM photos WHERE key = %(key)s) AND b.photo <> a.photo
    GROUP BY b.photo ORDER BY count(*) DESC, b.photo LIMIT 20) shared ON id = photo"""
TOGETHER = """
SELECT b.tag, count(*) FROM taggings a JOIN taggings b USING (photo) WHERE a.tag = %(word)s AND b.tag <> a.tag
GROUP BY b.tag ORDER BY count(*) DESC LIMIT 20"""
PREFIX = "SELECT tag FROM taggings WHERE tag ^@ %(prefix)s GROUP BY tag ORDER BY count(*) DESC LIMIT 10"
BROWSE = "SELECT key, title FROM photos WHERE attributes @> %(region)s ORDER BY key LIMIT 20"
BROWSE_SORTED = BROWSE.replace("BY key", "BY attributes -> 'owner', key")
GET = "SELECT * FROM photos WHERE key = %(key)s"
ADD = """
WITH added AS (
    INSERT INTO photos (id, key, attributes, document)
    SELECT max(id) + 1, 'new' || max(id), %(owner)s, to_tsvector('english', array_to_string(%(tags)s::text[], ' '))
    FROM photos RETURNING id)
INSERT INTO taggings SELECT unnest(%(tags)s::text[]), id, 1 FROM added RETURNING photo"""


def scan_silhouettes(rows: list[tuple]) -> float:
    """The best mean silhouette of the kept pictures, over thresholds in steps of 0.01."""
    query, *codes = (np.frombuffer(code.encode(), np.uint8) for (code,) in rows)
    scores = np.mean(codes == query, axis=1)
    distances = pairwise_distances(np.array(codes) & 1, metric="hamming")
    splits = (scores >= threshold for threshold in np.arange(101) / 100)
    return max(silhouette_samples(distances, k, metric="precomputed")[k].mean() for k in splits if 0 < k.mean() < 1)
