"""Neo4j's values as JSON holds them."""

import math
from collections.abc import Mapping
from typing import Any


def plain(value: Any) -> Any:
    """Times in ISO 8601, a point as a map, bytes and vectors as lists, NaN and infinity as None."""
    match value:
        case None | str() | bool() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Mapping():
            return {key: plain(each) for key, each in value.items()}
    # By their methods, so that the driver need not be imported. Some of its types are tuples.
    if hasattr(value, "iso_format"):
        return value.iso_format()
    if hasattr(value, "srid"):
        return {"srid": value.srid, **plain(dict(zip("xyz", value, strict=False)))}
    if hasattr(value, "to_native"):
        return plain(value.to_native())
    if isinstance(value, list | tuple | bytes | bytearray):
        return [plain(each) for each in value]
    return str(value)
