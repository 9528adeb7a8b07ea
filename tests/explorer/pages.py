"""Reading the explorer's pages without a browser."""

from html.parser import HTMLParser
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

from picsearch.explorer.app import create_app

AWKWARD = [
    "\"'><i id=injected onclick=x>&amp;",
    "../../a b/%2e%2e?x=1&key=y#z+\r\nnext",
    "</title></svg><script id=injected>alert(1)</script>",
    "{{ 7 * 7 }} 100% \\",
    "猫 שלום",
    "W" * 200,
]
BDI = {"element": "bdi"}
OWN = {"Origin": "http://localhost"}


class Page(HTMLParser):
    """A response's elements, its text, and its links by their texts."""

    def __init__(self, response):
        super().__init__()
        self.status, self.elements, self.text = response.status_code, [], ""
        self.links, self._link = {}, None
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"element": tag, **dict(attributes)})
        if tag == "a":
            self._link = dict(attributes).get("href")

    def handle_endtag(self, tag):
        if tag == "a":
            self._link = None

    def handle_data(self, data):
        self.text += data
        if self._link:
            self.links.setdefault(data.strip(), self._link)

    def says(self, words):
        return words in " ".join(self.text.split())

    def all(self, attribute, **having):
        return [e[attribute] for e in self.elements if attribute in e and having.items() <= e.items()]

    def facets(self):
        """The addresses of the facets' values."""
        return [e["href"] for e, inner in pairwise(self.elements) if list(e) == ["element", "href"] and inner == BDI]

    @property
    def keys(self):
        """Of the cards, from their captions."""
        return [argument(e["href"], "key") for e in self.elements if e["element"] == "a" and {"dir", "title"} <= set(e)]


class Visitor:
    def __init__(self, client):
        app = create_app(client)
        app.testing = True
        self.http = app.test_client()

    def open(self, path, **arguments):
        return Page(self.http.get(path, query_string=arguments or None))

    def post(self, path, **options):
        return Page(self.http.post(path, headers=OWN, follow_redirects=True, **options))

    def all_keys(self, path, **arguments):
        """Of this page and those that follow it."""
        page = self.open(path, **arguments)
        return page.keys + [key for link in page.all("href", rel="next") for key in self.all_keys(link)]


def argument(address, name):
    return parse_qs(urlsplit(address).query)[name][0]
