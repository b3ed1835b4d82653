"""The table of a comparison: its index, its columns and their types."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from divgraph.compare.options import CompareOptions, Variant
from divgraph.compare.relevant import TRUTH_MEASURES


def table_of(
    rows: Mapping[Variant, Mapping[str, Any]],
    options: CompareOptions,
    *,
    judged: bool,
    averaged: bool,
) -> pd.DataFrame:
    count = float if averaged else "Int64"
    types: dict[str, Any] = {"picks": count, "score_kept": float, "density": float, "reach": float}
    if options.coverage is not None:
        types |= {"distinct": count, "coverage": float}
    if judged:
        ends = ("", "_low", "_high") if averaged else ("",)
        types |= {name + end: float for name in TRUTH_MEASURES for end in ends}
    if judged and averaged:
        types["judged"] = "Int64"
    if averaged:
        types["catalogue"] = "Int64"
    types |= {"seconds": float, "refused": "string"}
    index = pd.Index([variant.method for variant in rows], name="method")
    if options.diversities:
        index = pd.MultiIndex.from_tuples(list(rows), names=Variant._fields)
    return pd.DataFrame(list(rows.values()), index, list(types)).astype(types)
