"""A fitted model as it is stored, and as each process keeps it."""

import time
from dataclasses import dataclass, field
from functools import lru_cache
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

CACHED_MODELS = 4
RETRY_SECONDS = 0.2  # Long enough for a commit under way to be applied.


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    projection: Projection
    checksums: Integers  # Of each training document, by which `evaluate` finds them again.

    def nearest(self, features: Matrix, k: int) -> tuple[Integers, Integers, Floats]:
        """The rows that have features; for each, its k + 1 nearest topics and their distances."""
        rows = np.flatnonzero(row_lengths(features))
        distances = map_rows(self.projection.distances, features[rows])
        topics = np.empty((len(rows), min(k + 1, distances.shape[1])), np.intp)
        nearest = np.empty(topics.shape)
        all_rows = np.arange(len(rows))
        for rank in range(topics.shape[1]):
            topics[:, rank] = best = distances.argmin(axis=1)
            nearest[:, rank] = distances[all_rows, best]
            distances[all_rows, best] = np.inf
        return rows, topics, nearest

    def to_bytes(self) -> bytes:
        """NumPy's .npz format, without the prototypes. The keys are part of the stored format."""
        weights, cost = self.projection.weights, self.projection.cost
        arrays: dict[str, Any] = {"intercept": self.projection.intercept, "seen": self.checksums}
        if cost is not None:
            arrays["cost"] = cost.astype(np.float32)
        if isinstance(self.encoder, Words):
            vocabulary = " ".join(self.encoder.vocabulary).encode()
            arrays["vocabulary"] = np.frombuffer(vocabulary, np.uint8)
            arrays["rarities"] = self.encoder.idf
            weights = weights.astype(np.float16)  # There are millions, and three digits suffice.
        else:
            arrays["length"] = self.encoder.length
        file = BytesIO()
        with ZipFile(file, "w") as archive:
            for name, array in {"weights": weights, **arrays}.items():
                entry = ZipInfo(f"{name}.npy")
                if name == "cost":  # It has few distinct values. The others would barely shrink.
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
    incomplete = None  # The fit that the last try found incomplete.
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
        time.sleep(RETRY_SECONDS)


@dataclass
class _CacheEntry:
    model: Model | None = None
    loading: Lock = field(default_factory=Lock)


@lru_cache(CACHED_MODELS)
def _cache_entry(fit_id: str) -> _CacheEntry:
    return _CacheEntry()


def _model(runner: Runner, stored: models.Stored) -> Model | None:
    """Only the first use of a fit in a process reads its weights. Only its other users wait."""
    entry = _cache_entry(stored.fit_id)
    with entry.loading:
        if entry.model is None and (contents := models.contents(runner, stored)):
            entry.model = Model.from_bytes(*contents)
        return entry.model
