"""The backend of a stock-photo site's search page. Its own rows and its search are written in one transaction.

    pip install fastapi uvicorn
    DATABASE_URL=postgresql+psycopg://me@localhost/gallery uvicorn --factory examples.gallery:create_app

A real application takes the user from its login, not from a header.
"""

import os
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, Header, Query, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy import create_engine, delete
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

import picsearch

SORTS = {"best": None, "newest": "-uploaded", "cheapest": "price"}
PRICES = [10, 50]  # the edges of the price facet


class Base(DeclarativeBase):
    """The site's own tables."""


class Photo(Base):
    """Its id is its key in picsearch."""

    __tablename__ = "photos"

    id: Mapped[int] = mapped_column(primary_key=True)
    owner: Mapped[int]


class Upload(BaseModel):
    """What a user tells of a new photo."""

    title: str
    tags: list[str]
    price: float = 0
    public: bool = True


class Search(BaseModel):
    """The search page's form."""

    q: str = ""
    tag: list[str] = []
    since: date | None = None
    sort: Literal["best", "newest", "cheapest"] = "best"
    cursor: str | None = None


def open_session(request: Request) -> Iterator[Session]:
    """One session a request. What a route does not commit is rolled back."""
    with Session(request.app.state.engine) as session:
        yield session


Database = Annotated[Session, Depends(open_session)]
User = Annotated[int, Header()]


def visible(session: Database, user: User) -> picsearch.Client:
    """To this client, only the public photos and the user's own exist."""
    return picsearch.connect(session).within({"$or": [{"public": True}, {"owner": user}]})


Visible = Annotated[picsearch.Client, Depends(visible)]
router = APIRouter()


@router.get("/search")
def search(form: Annotated[Search, Query()], ps: Visible) -> dict[str, Any]:
    """A page of photos with no two copies, their total, and what narrows them down."""
    where = {"$and": [{"$tag": tag} for tag in form.tag]} | ({"uploaded": {"min": form.since}} if form.since else {})
    page = {"where": where, "sort": SORTS[form.sort], "cursor": form.cursor, "collapse": "duplicates"}
    hits = ps.search(form.q, **page) if form.q.strip() else ps.browse(**page)
    facets = ps.facets(form.q, 10, where, ["$tag", "price"], ranges={"price": PRICES})
    return {"hits": list(hits), "next": hits.cursor, "total": facets["price"].matches, "facets": facets}


@router.get("/suggest")
def suggest(q: str, ps: Visible) -> list[str]:
    """Completions of what is being typed."""
    return [completion.tag for completion in ps.suggest(q)]


@router.get("/photos/{number}/similar")
def similar(number: int, ps: Visible) -> list[picsearch.Hit]:
    """More like this, with one photo from each uploader."""
    return ps.similar(number, collapse="owner")


@router.post("/photos")
def add(upload: Upload, session: Database, user: User) -> int:
    """Store a photo, and make it searchable."""
    photo = Photo(owner=user)
    session.add(photo)
    session.flush()
    attributes = {"owner": user, "public": upload.public, "price": upload.price, "uploaded": datetime.now(UTC)}
    picsearch.connect(session).add([picsearch.Picture(photo.id, upload.tags, upload.title, attributes=attributes)])
    session.commit()
    return photo.id


@router.delete("/photos/{number}")
def remove(number: int, session: Database, user: User) -> int:
    """Remove a photo, if it is the user's own."""
    session.execute(delete(Photo).filter_by(id=number, owner=user))
    removed = picsearch.connect(session).within({"owner": user}).remove([number])
    session.commit()
    return removed


def refuse(request: Request, error: Exception) -> JSONResponse:
    """Tell the caller of their mistake."""
    return JSONResponse({"detail": str(error)}, 404 if isinstance(error, picsearch.NotFound) else 422)


def create_app(url: str | None = None) -> FastAPI:
    """The application, with its tables and picsearch's installed."""
    app = FastAPI(exception_handlers={picsearch.InputError: refuse, picsearch.NotFound: refuse})
    app.state.engine = create_engine(url or os.environ["DATABASE_URL"], pool_pre_ping=True)
    app.include_router(router)
    Base.metadata.create_all(app.state.engine)
    picsearch.connect(app.state.engine).upgrade()
    return app
