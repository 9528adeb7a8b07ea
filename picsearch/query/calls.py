"""The calls that the sync and the async client share."""

from collections.abc import Mapping
from copy import copy
from typing import Any, Self

from picsearch.query import (
    arguments,
    browsing,
    counting,
    duplicates,
    encoding,
    expansion,
    keywords,
    language,
    pictures,
    runs,
    searching,
    similarity,
)
from picsearch.query.call import Call
from picsearch.query.tenants import Tenancy


class Calls:
    """Queries and writes."""

    database: Any

    def within(self, where: Mapping[str, Any]) -> Self:
        """A client for one tenant. To it, the pictures that fail this filter do not exist, and it cannot make any."""
        tenant = copy(self)
        tenant.database = Tenancy(self.database, arguments.where(where))
        return tenant

    add = Call(pictures.add)
    update = Call(pictures.update)
    rename_tag = Call(pictures.rename_tag)
    get = Call(pictures.get)
    remove = Call(pictures.remove)
    browse = Call(browsing.browse)
    tag_weights = Call(browsing.tag_weights)

    search = Call(searching.search)
    encode = Call(encoding.encode)
    similar = Call(similarity.similar)
    expand = Call(expansion.expand)
    classes = Call(expansion.classes)
    clear_thesaurus = Call(expansion.clear_thesaurus)
    explain = Call(similarity.explain)

    copies = Call(duplicates.copies)
    mark_different = Call(duplicates.mark_different)
    unmark_different = Call(duplicates.unmark_different)
    marked_different = Call(duplicates.marked_different)
    duplicates = Call(duplicates.duplicates)

    suggest = Call(keywords.suggest)
    similar_tags = Call(keywords.similar_tags)
    suggest_tags = Call(keywords.suggest_tags)
    count = Call(counting.count)
    facets = Call(counting.facets)
    did_you_mean = Call(keywords.did_you_mean)

    configure = Call(language.configure)
    add_synonyms = Call(language.add_synonyms)
    remove_synonyms = Call(language.remove_synonyms)

    status = Call(runs.status)
    rollback = Call(runs.rollback)
    runs = Call(runs.runs)
