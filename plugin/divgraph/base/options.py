"""How an option is declared once, for Python, Cypher, the command line and the manual."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, NamedTuple, Self, TypeVar

from divgraph.base.kinds import FLAG, Kind
from divgraph.base.spelling import hint
from divgraph.errors import InputError

# What Cypher, Graph Data Science, LangChain and neo4j-graphrag call our options.
_SYNONYMS = {
    "k": ("limit", "topk", "topn", "n"),
    "offset": ("skip",),
    "where": ("filter", "filters"),
    "pool": ("fetchk",),
    "diversity": ("lambda", "lambdamult"),
    "parameters": ("params",),
    "label": ("nodelabels",),
    "relationship": ("relationshiptypes",),
    "weight": ("relationshipweightproperty",),
    "seeds": ("sourcenodes",),
    "search": ("querytext",),
    "vector": ("queryvector",),
    "index": ("indexname",),
}

G = TypeVar("G", bound="Options")


@dataclass(frozen=True)
class Option:
    kind: Kind
    help: str
    default: Any
    needs: Sequence[str]
    excludes: Sequence[str]
    annotation: Any = Any


def option(
    kind: Kind,
    help: str,
    default: Any = None,
    *,
    needs: Sequence[str] = (),
    excludes: Sequence[str] = (),
) -> Any:
    """A field that is an option. It goes only with one of `needs`, and with none of `excludes`."""
    return field(default=default, metadata={"option": Option(kind, help, default, needs, excludes)})


def flag(help: str) -> Any:
    return option(FLAG, help, False)


def group(options: type[G], *, only: Collection[str] = (), without: Collection[str] = ()) -> G:
    """A field that holds a group of options. Those that are left out keep their defaults."""
    declared = options.declared()
    listed = {name: declared[name] for name in only or declared if name not in without}
    return field(default=options(), metadata={"group": listed})


class _Layout(NamedTuple):
    options: dict[str, Option]
    groups: dict[str, tuple[type["Options"], Collection[str]]]  # By field: its class and its names.
    names: dict[str, str]  # From each spelling to snake_case.


@dataclass(frozen=True, kw_only=True)
class Options:
    """A set of options. Subclasses are frozen dataclasses whose fields are `option`s or `group`s.

    Callers name all options side by side, whichever group they are in. A rule that `needs` and
    `excludes` cannot state goes in `__post_init__`.
    """

    @classmethod
    def of(cls, *layers: Mapping[str, Any]) -> Self:
        """Check options named in snake_case or camelCase. None stands for the default.

        A later layer overrides an earlier one.
        """
        values = cls.checked(*layers)
        _check_combination(cls.declared(), values)
        return cls._holding(values)

    @classmethod
    def checked(cls, *layers: Mapping[str, Any]) -> dict[str, Any]:
        """The values that are set, by snake_case name. Each is checked, but only by itself."""
        declared, names = cls.declared(), cls._layout().names
        given: dict[str, Any] = {}
        for layer in layers:
            for spelling, value in layer.items():
                if spelling not in names:
                    raise cls.refusal(spelling)
                name = names[spelling]
                other = camel_case(name) if spelling == name else name
                if other == spelling or layer.get(other) is None:
                    given[name] = value
                elif value is not None:
                    raise InputError(f"{name!r} and {camel_case(name)!r} are one option: give one.")
        return {
            name: declared[name].kind.check(name, value)
            for name, value in given.items()
            if value is not None
        }

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """All the options that this set accepts, by name."""
        return cls._layout().options

    @classmethod
    def refusal(cls, name: str) -> InputError:
        """The error for a name that is not declared."""
        return InputError(f"There is no option {name!r}.{option_hint(name, cls.declared())}")

    def given(self) -> dict[str, Any]:
        """The values that are not None, by name. `of` makes the same options of them."""
        values = dict(vars(self))
        for name in self._layout().groups:
            values |= values.pop(name).given()
        return {name: values[name] for name in self.declared() if values.get(name) is not None}

    @classmethod
    def _holding(cls, values: Mapping[str, Any]) -> Self:
        arguments = dict(values)
        for name, (options, listed) in cls._layout().groups.items():
            if share := {each: arguments.pop(each) for each in values if each in listed}:
                arguments[name] = options._holding(share)
        return cls(**arguments)

    @classmethod
    @cache
    def _layout(cls) -> _Layout:
        declared: dict[str, Option] = {}
        groups: dict[str, Any] = {}
        for each in fields(cls):
            if "group" in each.metadata:
                groups[each.name] = type(each.default), each.metadata["group"]
                declared |= each.metadata["group"]
            else:
                declared[each.name] = replace(each.metadata["option"], annotation=each.type)
        names = {spelling: name for name in declared for spelling in (name, camel_case(name))}
        return _Layout(declared, groups, names)


def _check_combination(declared: Mapping[str, Option], given: Collection[str]) -> None:
    for name in given:
        for other in declared[name].excludes:
            if other in given and other != name:
                first, second = (each for each in declared if each in (name, other))
                raise InputError(f"Give {first} or {second}, not both.")
    for name in given:
        # An operation that takes only part of a group is not held to the rest.
        needs = [each for each in declared[name].needs if each in declared]
        if needs and not any(each in given for each in needs):
            raise InputError(f"{name} needs {either(needs)}.")


def either(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"


@cache
def camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.capitalize() for word in others)


def option_hint(typed: str, names: Collection[str]) -> str:
    """What to say after an unknown option: our word for it, a near spelling, or all the names."""
    word = re.sub("[-_]", "", str(typed)).casefold()
    for name in names:
        if word in _SYNONYMS.get(name.lstrip("-"), ()):
            reversal = ", which runs the other way" if word.startswith("lambda") else ""
            return f" Use {name}{reversal}."
    return hint(str(typed), names)
