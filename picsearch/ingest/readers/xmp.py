"""What an XMP packet says about its picture."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from picsearch.ingest.readers.files import parse_xml

Fields = dict[str, list[str]]
"""The texts that one source has for each field, such as "tags" or "taken"."""

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
DC = "{http://purl.org/dc/elements/1.1/}"
XMP = "{http://ns.adobe.com/xap/1.0/}"
EXIF = "{http://ns.adobe.com/exif/1.0/}"
TIFF = "{http://ns.adobe.com/tiff/1.0/}"
PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
IPTC = "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}"
REGIONS = "{http://www.metadataworkinggroup.com/schemas/regions/}"
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
PROPERTIES = {
    DC + "subject": "tags",
    DC + "title": "title",
    DC + "description": "description",
    PHOTOSHOP + "Headline": "headline",
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "bar paths",
    "{http://www.digikam.org/ns/1.0/}TagsList": "slash paths",
    IPTC + "PersonInImage": "people",
    "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}Location": "places",
    PHOTOSHOP + "City": "places",
    PHOTOSHOP + "State": "places",
    PHOTOSHOP + "Country": "places",
    EXIF + "DateTimeOriginal": "taken",
    PHOTOSHOP + "DateCreated": "taken",
    XMP + "CreateDate": "digitized",
    XMP + "Rating": "rating",
    TIFF + "Make": "make",
    TIFF + "Model": "model",
    EXIF + "GPSLatitude": "latitude",
    EXIF + "GPSLongitude": "longitude",
}
PLACE = [IPTC + name for name in ("LocationName", "Sublocation", "City", "ProvinceState", "CountryName")]
# Properties that hold structures: the field that they fill, and the members that it takes.
STRUCTURES = {
    REGIONS + "Regions": ("people", [REGIONS + "Name"]),
    "{http://ns.microsoft.com/photo/1.2/}RegionInfo": (
        "people",
        ["{http://ns.microsoft.com/photo/1.2/t/Region#}PersonDisplayName"],
    ),
    IPTC + "PersonInImageWDetails": ("people", [IPTC + "PersonName"]),
    IPTC + "LocationShown": ("places", PLACE),
    IPTC + "LocationCreated": ("places", PLACE),
}


def read_xmp(packet: bytes, encoding: str | None) -> Fields:
    """The texts of each field, with the default language first. Raises ValueError on a broken packet."""
    fields: Fields = defaultdict(list)
    # Only the top level describes this picture: deeper down are its ingredients.
    for description in next(parse_xml(packet, encoding).iter(RDF + "RDF"), ()):
        for name, texts in _properties(description):
            if name in PROPERTIES:
                fields[PROPERTIES[name]] += texts
        for element in description:
            if element.tag in STRUCTURES:
                field, members = STRUCTURES[element.tag]
                inner = (found for part in element.iter() for found in _properties(part))
                fields[field] += [texts[0] for name, texts in inner if name in members]
    return fields


def _properties(parent: Element) -> Iterator[tuple[str, list[str]]]:
    """Each property with its one value or its items. It may be written as an attribute or as an element."""
    for name, value in parent.attrib.items():
        yield name, [value]
    for element in parent:
        items = sorted(element.iterfind(f"*/{RDF}li"), key=lambda item: item.get(LANGUAGE) != "x-default")
        yield element.tag, [item.text or "" for item in items or [element]]
