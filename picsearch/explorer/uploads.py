"""Files that were dropped to search by. The latest are kept in memory, so that their results can be paged."""

import base64
import secrets
from collections import deque
from dataclasses import dataclass

from flask import Blueprint, abort, current_app
from flask.blueprints import BlueprintSetupState
from werkzeug.datastructures import FileStorage

from picsearch.errors import UnreadablePicture
from picsearch.explorer.thumbnails import as_jpeg

MAX_MEGABYTES = 64  # above a camera's JPEG and a phone's panorama
MAX_REQUEST_BYTES = (MAX_MEGABYTES + 1) * 10**6  # with room for the form around the file
KEPT = 4
PREVIEW_SIDE = 128

blueprint = Blueprint("uploads", __name__)


@dataclass(frozen=True, slots=True)
class Upload:
    """A dropped file. Its preview is a data URL."""

    token: str
    name: str
    content: bytes
    preview: str


@blueprint.record_once
def _prepare(setup: BlueprintSetupState) -> None:
    setup.app.jinja_env.globals["max_megabytes"] = MAX_MEGABYTES
    setup.app.extensions["uploads"] = deque(maxlen=KEPT)


def keep(file: FileStorage) -> str:
    """Keep a file, and give its token."""
    content = file.read()
    try:
        preview = "data:image/jpeg;base64," + base64.b64encode(as_jpeg(content, PREVIEW_SIDE)).decode()
    except UnreadablePicture as error:
        abort(400, f"This file cannot be searched by: {error}.")
    token = secrets.token_urlsafe(12)
    current_app.extensions["uploads"].append(Upload(token, file.filename or "Your file", content, preview))
    return token


def find(token: str) -> Upload:
    """The file with this token."""
    kept = {file.token: file for file in current_app.extensions["uploads"].copy()}
    return kept.get(token) or abort(404, "The file of this search is no longer kept. Drop it on the page again.")
