"""Small picture files with the blocks that photo programs write."""

import os
import struct
from xml.sax.saxutils import escape

from PIL import ExifTags, Image

from picsearch.ingest.readers.folder import walk
from picsearch.ingest.readers.metadata import read_picture

PIXELS = Image.new("RGB", (32, 32), "red")
NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "ext": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg": "http://www.metadataworkinggroup.com/schemas/regions/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
}


def xmp(body="", attributes=""):
    namespaces = " ".join(f'xmlns:{name}="{address}"' for name, address in NAMESPACES.items())
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f"<rdf:Description {namespaces} {attributes}>{body}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def bag(*items, name="dc:subject"):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{escape(item)}</rdf:li>' for item in items)}</rdf:Bag></{name}>"


def iptc(*datasets):
    return b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value for number, value in datasets)


def iptc_segment(*datasets):
    body = b"Photoshop 3.0\0" + b"8BIM\4\4\0\0" + len(iptc(*datasets)).to_bytes(4) + iptc(*datasets)
    return b"\xff\xed" + (len(body) + 2).to_bytes(2) + body


def exif(**tags):
    block = Image.Exif()
    for name, value in tags.items():
        if name.startswith("GPS"):
            block.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS[name]] = value
        elif name.endswith(("Original", "Digitized")):
            block.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base[name]] = value
        elif isinstance(value, str):
            block[ExifTags.Base[name]] = (value + "\0").encode("utf-16-le" if name.startswith("XP") else "utf-8")
        else:
            block[ExifTags.Base[name]] = value
    return block.tobytes()


def read_all(folder, failed=None, encoding=None):
    """A folder's pictures by key. Unless `failed` is given, none may fail."""
    problems = {} if failed is None else failed
    files = walk(os.path.realpath(folder), problems)
    pictures = {file.key: read_picture(file, file.path, problems, encoding) for file in files}
    assert failed is not None or not problems
    return pictures


def read(folder, failed=None, encoding=None):
    """A folder's only picture."""
    [picture] = read_all(folder, failed, encoding).values()
    return picture
