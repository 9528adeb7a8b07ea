"""The settings of a run."""

from dataclasses import dataclass
from numbers import Integral, Real

from picsearch.errors import InputError

MAX_ITERATIONS = 50  # at the default decay, scores have stopped moving long before
MAX_TOP = 1000  # every picture holds this many places in memory


@dataclass(frozen=True)
class Settings:
    """What a run's results depend on. Making them checks them."""

    method: str = "weighted"
    iterations: int = 5
    decay: float = 0.8
    prune: float | None = None
    prune_scope: str = "picture"
    top: int = 50

    def __post_init__(self) -> None:
        rules = {
            "method": (self.method in ("weighted", "classic"), "'weighted' or 'classic'"),
            "iterations": (_within(self.iterations, Integral, 1, MAX_ITERATIONS), f"from 1 to {MAX_ITERATIONS}"),
            "decay": (_within(self.decay, Real, 0, 1) and 0 < self.decay < 1, "above 0 and below 1"),
            "prune": (self.prune is None or _within(self.prune, Real, 0, 1), "from 0 to 1"),
            "prune_scope": (self.prune_scope in ("picture", "graph"), "'picture' or 'graph'"),
        }
        for name, (holds, rule) in rules.items():
            if not holds:
                raise InputError(f"{name} must be {rule}, not {getattr(self, name)!r}.")
        check_length("top", self.top)


def check_length(name: str, length: int) -> None:
    """Refuse what cannot be the length of a list."""
    if not _within(length, Integral, 1, MAX_TOP):
        raise InputError(f"{name} must be from 1 to {MAX_TOP}, not {length!r}.")


def _within(value: object, kind: type, least: float, most: float) -> bool:
    return isinstance(value, kind) and least <= value <= most  # type: ignore[operator]
