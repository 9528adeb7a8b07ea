"""Addresses. All that a page shows is in its query string, so any text is safe there and it can be bookmarked."""

from urllib.parse import urlencode

from flask import Blueprint, request

CHOICES = ("by", "cutoff")  # stay as chosen, from page to page
PASSING = {"cursor": None, "until": None, "page": None, "facet": None}  # hold for one list only

blueprint = Blueprint("links", __name__)


@blueprint.app_template_global()
def link(path: str, /, **arguments: object) -> str:
    """A path with those arguments that have a value. A list gives its name several times."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in arguments.items()}
    query = urlencode([(name, each) for name in lists for each in lists[name] if each not in (None, "")], safe="$")
    return f"{path}?{query}" if query else path


@blueprint.app_template_global()
def visit(path: str, /, **arguments: object) -> str:
    """Another page, with the choices that were made on this one."""
    return link(path, **arguments, **{name: request.args.get(name) for name in CHOICES})


@blueprint.app_template_global()
def same(path: str | None = None, /, **changes: object) -> str:
    """This very list, here or on another path, with some arguments changed. None drops one."""
    return link(path or request.path, **{**request.args.to_dict(flat=False), **changes})


@blueprint.app_template_global()
def here(path: str | None = None, /, **changes: object) -> str:
    """The same for changes that make it another list, which has its own start and end."""
    return same(path, **PASSING | changes)


@blueprint.app_template_global()
def plus(name: str, value: object) -> dict[str, list[object]]:
    """The change that gives an argument one more value."""
    return {name: [*minus(name, value)[name], value]}


@blueprint.app_template_global()
def minus(name: str, value: object) -> dict[str, list[object]]:
    """The change that takes one value from an argument."""
    return {name: [each for each in request.args.getlist(name) if each != value]}
