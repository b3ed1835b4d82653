"""How a model is meant to be used, as its files say in the layout of Sentence Transformers.

A wrong pooling or prefix gives vectors that look right and search badly, so nothing is guessed.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

from divgraph.errors import InputError

FILES = (
    "config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "*Pooling/config.json",
)


class Prefixes(NamedTuple):
    query: str = ""
    text: str = ""


class Settings(NamedTuple):
    """These go into stored fingerprints, so a further field would make every model another."""

    pooling: str  # mean or cls
    normalised: bool
    window: int  # In tokens.
    lower_case: bool = False
    prefixes: Prefixes = Prefixes()


# For ONNX exports that leave those files out, by the model that their config.json names.
_EXPORTED = {"sentence-transformers/all-MiniLM-L6-v2": Settings("mean", True, 256)}
_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls"}


def read_settings(name: str, folder: Path, prefixes: Prefixes | None) -> Settings:
    """Given `prefixes`, the files need not state any."""
    general = _read(folder / "config_sentence_transformers.json")
    if (similarity := general.get("similarity_fn_name")) not in (None, "cosine"):
        raise unusable(name, f"its vectors are compared by {similarity}, not by cosine")
    modules = _read(folder / "modules.json")
    if not modules:
        origin = _read(folder / "config.json").get("_name_or_path")
        if origin not in _EXPORTED:
            raise unusable(name, "it has no modules.json, which says how to pool its tokens")
        return _EXPORTED[origin]._replace(prefixes=prefixes or _prompts(general) or Prefixes())
    steps = [module["type"].rpartition(".")[2] for module in modules]
    if steps not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        raise unusable(name, f"its steps are {', '.join(steps)}")
    pooling = _pooling(name, _read(folder / modules[1]["path"] / "config.json"))
    transformer = _read(folder / "sentence_bert_config.json")
    if not (window := transformer.get("max_seq_length")):
        raise unusable(name, "it has no sentence_bert_config.json with a max_seq_length")
    # Others, such as the authors of E5, may state their prefixes only in prose.
    is_plain = bool(general) and name.startswith("sentence-transformers/")
    if not (prefixes := prefixes or _prompts(general) or (Prefixes() if is_plain else None)):
        raise InputError(
            f"The files of the model {name!r} do not say what it wants before a question or a "
            "text. See its card, and give embed a query_prefix, which may be empty, and perhaps "
            "a text_prefix."
        )
    lower_case = bool(transformer.get("do_lower_case"))
    return Settings(pooling, "Normalize" in steps, int(window), lower_case, prefixes)


def unusable(name: str, reason: str) -> InputError:
    return InputError(f"The model {name!r} cannot be used: {reason}.")


def _read(file: Path) -> Any:
    return json.loads(file.read_bytes()) if file.is_file() else {}


def _pooling(name: str, config: dict[str, Any]) -> str:
    flags = (key for key, on in config.items() if key.startswith("pooling_mode_") and on)
    modes = [key.removeprefix("pooling_mode_") for key in flags]
    mode = str(config.get("pooling_mode") or " and ".join(modes) or "not stated")
    if (pooling := _POOLINGS.get(mode, mode)) not in _POOLINGS.values():
        raise unusable(name, f"its pooling is {mode}, and not mean or cls")
    if not config.get("include_prompt", True):
        raise unusable(name, "its pooling leaves out the prefix")
    return pooling


def _prompts(general: dict[str, Any]) -> Prefixes | None:
    """Empty prompts say nothing: Sentence Transformers saves those for any model."""
    prompts = general.get("prompts") or {}
    default = prompts.get(general.get("default_prompt_name"), "")
    text = next(filter(None, map(prompts.get, ("document", "passage", "corpus"))), default)
    found = Prefixes(prompts.get("query") or default, text)
    return found if any(found) else None
