"""What a caller may say about a source that the source does not say itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from picsearch.errors import InputError
from picsearch.ingest.readers.files import check_encoding
from picsearch.ingest.readers.paths import storage_root
from picsearch.ingest.readers.values import conventions

VERBATIM = "verbatim"


@dataclass
class Options:
    """See `Client.index`."""

    separator: str | None = None
    columns: Mapping[str, str | None] = field(default_factory=dict)
    """Headers, each with the field that it holds, its name as an attribute, VERBATIM, or None to leave it out."""
    encoding: str | None = None
    locale: str | None = None
    storage: str | None = None

    def __post_init__(self) -> None:
        if self.separator == "":
            raise InputError("the tag separator is empty; give a character such as ';'")
        if not isinstance(self.columns, Mapping) or not all(
            isinstance(header, str) and isinstance(name, str | None) for header, name in self.columns.items()
        ):
            raise InputError('columns must map headers to names, as {"Name": "title"} does.')
        check_encoding(self.encoding)
        conventions(self.locale)
        if self.storage is not None:
            self.storage = storage_root(self.storage)


DEFAULTS = Options()
