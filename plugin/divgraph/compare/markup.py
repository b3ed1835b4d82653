"""HTML and SVG in which whatever is not an element is escaped."""

from collections.abc import Iterable
from html import escape
from typing import Any, TypeAlias

Content: TypeAlias = "str | Iterable[Content] | None"


class Html(str):
    """Markup that is safe to place in a page as it is."""


def tag(name: str, /, *content: Content, **attributes: Any) -> Html:
    """An element and its classes, as in `tag("td.number", "a < b", colspan=2)`."""
    name, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    pairs = "".join(
        f' {key.replace("_", "-")}="{escape(_plain(value))}"' for key, value in attributes.items()
    )
    return Html(f"<{name}{pairs}>{_joined(content)}</{name}>")


def _plain(value: Any) -> str:
    return f"{value:.1f}" if isinstance(value, float) else str(value)


def _joined(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Html) else escape(content)
    return "".join(map(_joined, content or ()))
