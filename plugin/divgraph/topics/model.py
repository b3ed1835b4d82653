"""A fitted model as it is stored, and as each process keeps it."""

import time
from collections import OrderedDict
from dataclasses import dataclass
from io import BytesIO
from threading import Lock
from typing import Any, Self
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from divgraph.errors import InputError
from divgraph.store.runner import Runner
from divgraph.store.topics import models
from divgraph.taxem.projection import Floats, Integers, Matrix, Projection, map_rows
from divgraph.topics.encoders import Encoder, Vectors, Words, row_lengths

KEPT_MODELS = 4

_kept: OrderedDict[str, "Model"] = OrderedDict()
_loading = Lock()


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    projection: Projection
    seen: Integers  # A checksum of each example, by which `evaluate` finds them again.

    def nearest(self, features: Matrix, k: int) -> tuple[Integers, Integers, Floats]:
        """The rows that have features; for each, its k + 1 nearest topics and their distances."""
        rows = np.flatnonzero(row_lengths(features))
        distances = map_rows(self.projection.distances, features[rows])
        topics = np.empty((len(rows), min(k + 1, distances.shape[1])), np.intp)
        least = np.empty(topics.shape)
        every = np.arange(len(rows))
        for rank in range(topics.shape[1]):
            topics[:, rank] = best = distances.argmin(axis=1)
            least[:, rank] = distances[every, best]
            distances[every, best] = np.inf
        return rows, topics, least

    def to_bytes(self) -> bytes:
        """NumPy's .npz format, with all but the prototypes."""
        weights, cost = self.projection.weights, self.projection.cost
        arrays: dict[str, Any] = {"intercept": self.projection.intercept, "seen": self.seen}
        if cost is not None:
            arrays["cost"] = cost.astype(np.float32)
        if isinstance(self.encoder, Words):
            vocabulary = " ".join(self.encoder.vocabulary).encode()
            arrays["vocabulary"] = np.frombuffer(vocabulary, np.uint8)
            arrays["rarities"] = self.encoder.rarities
            weights = weights.astype(np.float16)  # There are millions, each known only roughly.
        else:
            arrays["length"] = self.encoder.length
        file = BytesIO()
        with ZipFile(file, "w") as archive:
            for name, array in {"weights": weights, **arrays}.items():
                entry = ZipInfo(f"{name}.npy")
                if (
                    name == "cost"
                ):  # It has few distinct values, and the others would barely shrink.
                    entry.compress_type = ZIP_DEFLATED
                with archive.open(entry, "w") as member:
                    np.save(member, array)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes, prototypes: Floats) -> Self:
        arrays = dict(np.load(BytesIO(stored), allow_pickle=False))
        encoder: Encoder
        if "vocabulary" in arrays:
            encoder = Words(arrays["vocabulary"].tobytes().decode().split(" "), arrays["rarities"])
        else:
            encoder = Vectors(int(arrays["length"]))
        weights = arrays["weights"].astype(np.float32)
        projection = Projection(weights, arrays["intercept"], prototypes, arrays.get("cost"))
        return cls(encoder, projection, arrays["seen"])


def load(runner: Runner, name: str, in_use: bool = False) -> tuple[models.Stored, Model, Integers]:
    """The named model as it is now, and the id of each of its topics. See `models.read`."""
    incomplete = None
    while True:
        stored = models.read(runner, name, in_use or incomplete is not None)
        model, topics = _model(runner, stored), models.topics(runner, stored)
        if model is not None and len(topics) == stored.topics:
            return stored, model, topics
        if stored.fit_id == incomplete:
            lost = "parts" if model is None else f"{stored.topics - len(topics):,} of its topics"
            raise InputError(f"The topic model {name!r} has lost {lost}. Fit it again.")
        # Reads take no locks, so this may be a new fit or a drop in the act of committing.
        incomplete = stored.fit_id
        time.sleep(0.2)


def _model(runner: Runner, stored: models.Stored) -> Model | None:
    """Only the first use of a fit in a process reads its weights."""
    with _loading:
        if stored.fit_id not in _kept:
            if (contents := models.contents(runner, stored)) is None:
                return None
            _kept[stored.fit_id] = Model.from_bytes(*contents)
            if len(_kept) > KEPT_MODELS:
                _kept.popitem(last=False)
        _kept.move_to_end(stored.fit_id)
        return _kept[stored.fit_id]
