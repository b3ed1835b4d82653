"""What `embed` returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Embedding:
    index: str
    model: str
    dimensions: int
    embedded: int
    unchanged: int
    skipped: int  # Nodes with no text. They have no vector.
    truncated: int  # Those of the embedded whose text was longer than the model's window.
