"""Write the files that follow from the options' declarations: python -m scripts.generate"""

import inspect
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

from divgraph.base.signatures import described
from divgraph.compare.options import CompareOptions
from divgraph.embed.options import EmbedOptions
from divgraph.rank.options import ArrayOptions, RankOptions, SnapshotOptions, SnapshotRankOptions
from divgraph.topics.options import EvaluateOptions, FitOptions, PredictOptions, WriteOptions
from divgraph_loaders import formats

ROOT = Path(__file__).parents[1]
NOTICE = "Written by `python -m scripts.generate` from the options' declarations: do not edit."
RANKING = {
    "rank": RankOptions,
    "compare": CompareOptions,
    "snapshot": SnapshotOptions,
    "Snapshot.rank": SnapshotRankOptions,
    "select": ArrayOptions,
}
OTHERS = {
    "embed": EmbedOptions,
    "topics.fit": FitOptions,
    "topics.predict": PredictOptions,
    "topics.write": WriteOptions,
    "topics.evaluate": EvaluateOptions,
}
FORMATS = {name: formats.find(name) for name in formats.names()}
IMPORTS = """
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict
"""


def files():
    """The text that each generated file should have."""
    return {
        ROOT / "plugin/divgraph/keywords.py": module(keywords()),
        ROOT / "loaders/divgraph_loaders/keywords.py": module(load_keywords()),
        ROOT / "docs/reference.md": reference(),
    }


def keywords():
    """A TypedDict for each operation. Options that the same operations take share a base."""
    operations = [*RANKING.values(), *OTHERS.values()]
    bases = {}
    for name, option in (item for each in operations for item in each.declared().items()):
        takers = tuple(each for each in operations if each.declared().get(name) == option)
        bases.setdefault(takers, {})[name] = option
    shared = {takers: "_" + camel(next(iter(each))) for takers, each in bases.items() if takers[1:]}
    for takers, name in shared.items():
        yield typed_dict(name, [], bases[takers])
    for each in operations:
        inherited = [name for takers, name in shared.items() if each in takers]
        name = each.__name__.replace("Options", "Keywords")
        yield typed_dict(name, inherited, bases.get((each,), {}))


def load_keywords():
    yield f"Format = Literal{list(FORMATS)}"
    declared = (reader.Options.declared() for reader in FORMATS.values())
    yield typed_dict("LoadKeywords", [], dict(item for each in declared for item in each.items()))


def typed_dict(name, bases, options):
    lines = [
        f'    {key}: {annotation(each)}\n    """{each.help}"""' for key, each in options.items()
    ]
    header = f"class {name}({', '.join(bases or ['TypedDict'])}, total=False):"
    return "\n".join([header, *(lines or ["    pass"])])


def annotation(option):
    """What a caller may pass. None stands for the default."""
    text = re.sub(r"[a-z.]+\.", "", inspect.formatannotation(option.annotation))
    if option.kind.choices:
        text = re.sub(r"\bstr\b", f"Literal{list(option.kind.choices)}", text)
    return text if text == "Any" else text.removesuffix(" | None") + " | None"


def camel(name):
    return name.title().replace("_", "")


def module(parts):
    head = f'"""The keywords of the public functions, for type checkers.\n\n{NOTICE}\n"""\n'
    code = "\n".join([head, IMPORTS, *parts])
    for command in (["check", "--quiet", "--fix-only"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "-"]
        done = subprocess.run(ruff, input=code.encode(), capture_output=True, check=True, cwd=ROOT)
        code = done.stdout.decode().replace("\r\n", "\n")
    return code


def reference():
    parts = [
        f"<!-- {NOTICE} -->",
        "# Reference",
        "Every option, by its name in Python. `max_per_group` is `maxPerGroup` in Cypher and "
        "`--max-per-group` on the command line.\nNone, or null, stands for the default. "
        "In Python, `help` shows a function's options, result and errors, with an example.",
        "## rank",
        "`rank_many` and the retrievers take these too. The last column names the other calls "
        "that do.",
    ]
    for group in fields(RankOptions):
        options = type(group.default)
        parts += [f"### {inspect.getdoc(options).rstrip('.')}", table(options.declared(), RANKING)]
    for name, options in RANKING.items():
        shared = RankOptions.declared()
        if own := {
            key: each for key, each in options.declared().items() if shared.get(key) != each
        }:
            parts += [f"## {name}", "Beside those marked under [rank](#rank):", table(own)]
    for name, options in OTHERS.items():
        parts += [f"## {name}", table(options.declared())]
    declared = {name: reader.Options.declared() for name, reader in FORMATS.items()}
    common = {
        key: option
        for key, option in declared["edges"].items()
        if all(each.get(key) == option for each in declared.values())
    }
    parts += ["## load", "Every format takes these.", table(common)]
    for name, options in declared.items():
        own = {key: each for key, each in options.items() if key not in common}
        parts += [f"### {name}", inspect.getdoc(FORMATS[name]).splitlines()[0], table(own)]
    return "\n\n".join(parts) + "\n"


def table(options, others=None):
    rows = [["Option", "Takes", "Meaning", *["Also in"] * bool(others)]]
    rows.append(["---"] * len(rows[0]))
    for name, option in options.items():
        rows.append(
            [f"`{name}`", option.kind.wanted.removesuffix(" that is not empty"), described(option)]
        )
        if others:
            takers = [key for key, each in others.items() if each.declared().get(name) == option]
            rows[-1].append(", ".join(f"`{each}`" for each in takers[1:]))
    escaped = ([re.sub(r"[|<*]", r"\\\g<0>", cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in escaped)


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
