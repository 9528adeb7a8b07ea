"""A database in which only one tenant's pictures exist."""

import json
from typing import Any

from picsearch.database.statements import Statement, Steps, T
from picsearch.errors import InputError
from picsearch.query.arguments import Filter

REFUSAL = "This call concerns the whole collection. Make it on the client that `within` was called on."


class Shared(Statement):
    """A statement that tells nothing of any picture, and so needs no filter."""


class Tenancy:
    """Puts `$within` into the filter of each statement. One without a filter is refused, and so are jobs."""

    def __init__(self, database: Any, within: Filter) -> None:
        self._database, self._within = database, json.loads(within)
        if not self._within:
            raise InputError("within() needs a filter with a condition, such as {'owner': 7}.")

    def run(self, steps: Steps[T]) -> Any:
        """Carry a call out."""
        return self._database.run(self._confined(steps))

    def __getattr__(self, name: str) -> Any:
        if name in ("open", "close"):
            return getattr(self._database, name)
        raise (AttributeError if name.startswith("_") else InputError)(REFUSAL)

    def _confined(self, steps: Steps[T]) -> Steps[T]:
        reply = None
        while True:
            try:
                step = steps.send(reply)
            except StopIteration as done:
                return done.value
            if isinstance(step, Statement) and not isinstance(step, Shared):
                if not any(isinstance(value, Filter) for value in step.parameters):
                    raise InputError(REFUSAL)
                step = step._replace(parameters=list(map(self._narrowed, step.parameters)))
            reply = yield step

    def _narrowed(self, value: Any) -> Any:
        if not isinstance(value, Filter):
            return value
        conditions = json.loads(value)
        within = {"$and": [self._within, conditions["$within"]]} if "$within" in conditions else self._within
        return Filter(json.dumps(conditions | {"$within": within}))
