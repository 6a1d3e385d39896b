from __future__ import annotations

import base64
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import Error

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._lab import Lab


class Plot:
    """A record's plot, which Jupyter shows."""

    def __init__(self, png: bytes) -> None:
        self.png = png

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the plot as a PNG file."""
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"a plot is a PNG, so its file's name ends in .png, unlike {path}; Lab.export also gives SVG")
        Path(path).write_bytes(self.png)

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        return f"<qlab.Plot: {len(self.png)} bytes of PNG>"


class Reply(dict[str, Any]):
    """A tool's reply. Its fields are attributes too, unless a method has their name."""

    def __init__(self, fields: dict[str, Any], lab: Lab | None = None) -> None:
        super().__init__(fields)
        self._lab = lab
        self._png = base64.b64decode(self.pop("plot_png")) if "plot_png" in self else None

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the reply has no field {name!r}; it has {', '.join(self)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __reduce__(self) -> tuple[Any, ...]:
        return Reply, (dict(self),), {"_png": self._png}

    def array(self, name: str) -> NDArray[Any]:
        """Return one of the record's arrays, as Lab.array does."""
        return self._source().array(self.experiment_id, name)

    def plot(self) -> Plot:
        """Return the record's plot."""
        return Plot(self._png) if self._png else self._source().plot(self.experiment_id)

    def wait(self, timeout: float | None = None) -> Reply:
        """Return the record once it has finished, as Lab.wait does."""
        return self._source().wait(self.experiment_id, timeout)

    def _repr_png_(self) -> bytes | None:
        return self._png

    def _source(self) -> Lab:
        if self._lab is None:
            raise Error("a copy of a reply has no lab: give its experiment_id to the Lab's own method")
        return self._lab
