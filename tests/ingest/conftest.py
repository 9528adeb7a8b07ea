import pytest


@pytest.fixture
def decoded(monkeypatch):
    """The paths or bytes of the pictures that have been decoded for their signatures."""
    from picsearch.visual import extractor

    sources, decode = [], extractor.decode

    def noted(source, *more):
        sources.append(source)
        return decode(source, *more)

    monkeypatch.setattr(extractor, "decode", noted)
    return sources
