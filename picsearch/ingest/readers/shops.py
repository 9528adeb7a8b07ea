"""What is particular to shops' product lists: descriptions in HTML, and further rows for one product."""

import re
from collections.abc import Sequence
from typing import Any

from picsearch.ingest.readers.columns import Table, log

MARKUP = re.compile(r"</(p|div|span|strong|em|li|h[1-6]|table)>|<br ?/?>", re.IGNORECASE)


def without_markup(cells: Sequence[str], header: str) -> Sequence[str]:
    """Descriptions as their readers see them. They are HTML if their header says so, or if they have its paragraphs."""
    is_html = "html" in header.lower()
    if not is_html and not MARKUP.search("".join(cells)):
        return cells
    from html_text import extract_text

    return [extract_text(cell) if cell and (is_html or MARKUP.search(cell)) else cell for cell in cells]


def separate_products(table: Table, keys: Sequence[str], fields: dict[str, Sequence[Any]]) -> Sequence[str]:
    """The rows' keys, where a product's first row has its title and further rows have its variants and pictures.

    A further picture becomes KEY#2, with the product's attributes. The first variant stands for all.
    """
    titles, paths = fields["title"], fields.get("image", [""] * len(keys))
    attributes = list(fields.get("attributes", [{}] * len(keys)))
    own_keys, variants = list(keys), []
    first = 0
    pictures: dict[str, str] = {}
    for row, (key, path) in enumerate(zip(keys, paths, strict=True)):
        if key != keys[first] or titles[row] or not titles[first]:
            first, pictures = row, {}
        if path:
            own_keys[row] = pictures.setdefault(path, f"{key}#{len(pictures) + 1}" if pictures else key)
        if not attributes[row].items() <= attributes[first].items():
            variants.append(row)
        attributes[row] = attributes[first]
    if variants:
        notice = "%s %d: goes on with the key above, so its attributes are left out; there are %d such rows"
        log.warning(notice, table.place, table.lines[variants[0]], len(variants))
    if "attributes" in fields:
        fields["attributes"] = attributes
    return own_keys
