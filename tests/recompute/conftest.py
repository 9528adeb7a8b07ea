"""Here, a database starts with sixty pictures and a run."""

import pytest


@pytest.fixture
def url(computed_url):
    return computed_url
