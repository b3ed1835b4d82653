"""An input: a text file, compressed or not, or a DataFrame."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from divgraph.base.progress import Progress
from divgraph.errors import InputError

SAMPLE = 1000  # The lines or rows from which a file's layout is guessed.

Line = int | str  # Such as 7, or "1, item 7" within a JSON list.


class Source:
    def __init__(self, given: Any, encoding: str, progress: Progress) -> None:
        self.frame = given if hasattr(given, "itertuples") else None
        if self.frame is None and not isinstance(given, str | os.PathLike):
            raise InputError(f"A source must be a path or a DataFrame, not {type(given).__name__}.")
        self.path = Path(given if self.frame is None else "DataFrame")
        if self.frame is None and not self.path.exists():
            raise InputError(f"There is no file {str(self.path)!r}.")
        self._encoding = encoding
        self._progress = progress
        self._rest = chain.from_iterable(self._blocks())

    def place(self, line: Line) -> str:
        return f"{self.path}, {'line' if self.frame is None else 'row'} {line}"

    def error(self, line: Line, problem: str) -> InputError:
        return InputError(f"{self.place(line)}: {problem}")

    def files(self, pattern: str) -> list["Source"]:
        """The files below a folder that match a pattern, or else this source alone."""
        if self.frame is not None or not self.path.is_dir():
            return [self]
        paths = sorted(self.path.rglob(pattern))
        return [Source(path, self._encoding, self._progress) for path in paths if path.is_file()]

    @cached_property
    def head(self) -> list[str]:
        """The first lines, from which to guess the layout."""
        lines = list(islice(self._rest, SAMPLE))
        if not any(map(str.strip, lines)):
            raise InputError(f"{self.path} is empty.")
        return [lines[0].removeprefix("\N{BYTE ORDER MARK}"), *lines[1:]]

    def lines(self) -> Iterator[str]:
        """All lines, once."""
        return chain(self.head, self._rest)

    def _blocks(self) -> Iterator[list[str]]:
        if self.frame is not None or self.path.is_dir():
            raise InputError(f"{self.path} is not a file, and this format takes files.")
        step, size = f"Reading {self.path.name} (kB)", self.path.stat().st_size // 1000
        done = 0
        with self.path.open("rb") as raw, ExitStack() as stack:
            try:
                text = io.TextIOWrapper(stack.enter_context(self._unpacked(raw)), self._encoding)
                while True:
                    block: list[str] = []
                    block.extend(islice(text, SAMPLE))  # After an error it holds the good lines.
                    if not block:
                        return
                    if "\0" in "".join(block):
                        raise self.error(
                            next(at for at, line in enumerate(block, done + 1) if "\0" in line),
                            "a zero byte. If this is an archive, unpack it; if it is wide text, "
                            "name its encoding, as in --encoding utf-16-le.",
                        )
                    done += len(block)
                    self._progress(step, raw.tell() // 1000 if size else 0, size)
                    yield block
            except LookupError as error:
                raise InputError(f"There is no text encoding {self._encoding!r}.") from error
            except UnicodeError as error:
                before = error.object[: error.start] if type(error) is UnicodeDecodeError else b""
                raise self.error(
                    done + len(block) + before.count(b"\n") + 1,
                    f"this is not {self._encoding} text. Name the file's encoding with "
                    "--encoding; Windows programs write cp1252 or utf-16.",
                ) from error
            except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
                raise InputError(f"{self.path} is damaged or cut short: {error}.") from error

    def _unpacked(self, raw: io.BufferedReader) -> Any:
        start = raw.peek(6)
        if start.startswith(b"\x1f\x8b"):
            return gzip.open(raw)
        if start.startswith(b"BZh") and start[4:6] == b"1A":
            return bz2.open(raw)
        if start.startswith(b"\xfd7zXZ"):
            return lzma.open(raw)
        if not start.startswith(b"PK\x03\x04"):
            return raw
        archive = zipfile.ZipFile(raw)
        names = [name for name in archive.namelist() if not name.endswith("/")]
        names = [name for name in names if not name.startswith("__MACOSX/")]
        if len(names) != 1:
            raise InputError(
                f"{self.path} holds {len(names)} files. Unpack it or, if it is a spreadsheet, "
                "save it as CSV."
            )
        return archive.open(names[0])
