"""Reads sources of any format into a stage, with no database."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, Unpack

from divgraph.base.progress import Progress, silent
from divgraph.errors import InputError
from divgraph_loaders import formats
from divgraph_loaders.keywords import Format, LoadKeywords
from divgraph_loaders.options import LoadOptions
from divgraph_loaders.source import Source
from divgraph_loaders.stage import Stage


def read(
    format: Format, *sources: Any, progress: Progress = silent, **options: Unpack[LoadKeywords]
) -> Stage:
    """Read and check files or DataFrames as `load` does, with no database.

    Args:
        format: What the sources hold.
        *sources: Paths or DataFrames.
        progress: Called with the name of a step, the work done, and its total if known.
        **options: Those of the format, which `divgraph load FORMAT --help` lists.

    Returns:
        What `load` would store: see its `nodes(label)`, `links(type)` and `skipped`.

    Raises:
        InputError: An option is wrong, or a source cannot be read. The message names the line.

    Example:
        >>> import pandas
        >>> edges = pandas.DataFrame({"citing": ["a", "a"], "cited": ["b", "b"]})
        >>> list(read("edges", edges, type="CITES").links("CITES"))
        [('a', 'b', None)]
    """
    reader = formats.find(format)
    return staged(reader, sources, reader.Options.of(options), progress)


def staged(
    reader: ModuleType, given: Sequence[Any], options: LoadOptions, progress: Progress
) -> Stage:
    if bool(given) != formats.takes_paths(reader):
        raise InputError("This format takes no path." if given else "Name a file to load.")
    sources = [Source(each, options.encoding, progress) for each in given]
    return Stage(reader.read(sources, options), merge=options.merge)
