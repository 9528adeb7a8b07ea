"""The calls that the sync and the async client share."""

from picsearch.query import browsing, duplicates, expansion, keywords, pictures, runs, searching, similarity
from picsearch.query.call import Call


class Calls:
    """Queries and writes."""

    add = Call(pictures.add)
    get = Call(pictures.get)
    remove = Call(pictures.remove)
    browse = Call(browsing.browse)
    tag_weights = Call(browsing.tag_weights)

    search = Call(searching.search)
    similar = Call(similarity.similar)
    expand = Call(expansion.expand)
    classes = Call(expansion.classes)
    explain = Call(similarity.explain)

    mark_different = Call(duplicates.mark_different)
    duplicates = Call(duplicates.duplicates)

    suggest = Call(keywords.suggest)
    similar_tags = Call(keywords.similar_tags)
    suggest_tags = Call(keywords.suggest_tags)
    facets = Call(keywords.facets)
    did_you_mean = Call(keywords.did_you_mean)

    status = Call(runs.status)
    rollback = Call(runs.rollback)
    runs = Call(runs.runs)
