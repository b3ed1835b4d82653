"""An embedding model in ONNX, from Hugging Face or a folder. Only its data files are read."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from divgraph.embed.settings import FILES, Prefixes, read_settings, unusable
from divgraph.errors import DivGraphError, InputError, needs_extra

Vector = NDArray[np.float32]

_NETWORKS = ("onnx/model.onnx", "model.onnx")
_DOWNLOADED = [*FILES, "tokenizer.json", *_NETWORKS, *(f"{each}_data" for each in _NETWORKS)]
_TOKEN_VECTORS = ("last_hidden_state", "token_embeddings")
_loading = Lock()


class Model:
    """Threads can share one."""

    def __init__(self, name: str, folder: Path, prefixes: Prefixes | None) -> None:
        with needs_extra("embed"):
            import onnxruntime
            from tokenizers import Tokenizer, Truncation

        network = next((folder / each for each in _NETWORKS if (folder / each).is_file()), None)
        if network is None or not (words := folder / "tokenizer.json").is_file():
            raise unusable(name, "it needs a tokenizer.json, and onnx/model.onnx or model.onnx")
        self.name = name
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Idle threads would else keep the cores from a database on the same machine.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self.settings = read_settings(name, folder, prefixes)
            self._tokenizer = Tokenizer.from_file(str(words)).compile()
            self._window = Truncation(max_length=self.settings.window)
            self._beyond = Truncation(max_length=self.settings.window + 1)
            self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            outputs = self._session.get_outputs()
            self._outputs = [each.name for each in outputs if each.name in _TOKEN_VECTORS][:1]
            if not self._outputs:
                raise unusable(name, f"it has no output called {' or '.join(_TOKEN_VECTORS)}")
            self.dimensions = len(self.embed_text("a")[0])
        except InputError:
            raise
        except Exception as error:  # These libraries' errors have no narrower base.
            raise unusable(name, repr(error)) from error
        weights = sorted(network.parent.glob(f"{network.name}*"))
        self.fingerprint = _fingerprint([*weights, words], json.dumps(self.settings))

    def embed_text(self, text: str) -> tuple[Vector, bool]:
        """A node's vector, and whether its text was cut to the model's window."""
        return self._embed(self.settings.prefixes.text + text)

    def embed_question(self, text: str) -> tuple[Vector, bool]:
        return self._embed(self.settings.prefixes.query + text)

    def _embed(self, text: str) -> tuple[Vector, bool]:
        # One text at a time needs no padding, and its vector never depends on other texts.
        text = text.lower() if self.settings.lower_case else text
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._beyond)
        if is_cut := len(tokens.ids) > self.settings.window:
            tokens = self._tokenizer.encode(text, padding=None, truncation=self._window)
        known = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {name: np.array([known[name]], np.int64) for name in self._inputs}
        states = self._session.run(self._outputs, inputs)[0][0].astype(np.float32)
        vector = states.mean(axis=0) if self.settings.pooling == "mean" else states[0]
        return vector / np.linalg.norm(vector) if self.settings.normalised else vector, is_cut


def load(name: str, prefixes: Prefixes | None = None) -> Model:
    """The model, which is loaded once in a process, and downloaded only if it is not cached."""
    with _loading:
        return _load(name, prefixes)


@cache
def _load(name: str, prefixes: Prefixes | None) -> Model:
    if (folder := Path(name)).is_absolute():
        if not folder.is_dir():
            raise InputError(f"There is no model folder {name!r}.")
        return Model(name, folder, prefixes)
    # Another program may have cached only some of its files, so a refusal is not yet final.
    with suppress(InputError):
        return Model(name, _snapshot(name, cached=True), prefixes)
    return Model(name, _snapshot(name, cached=False), prefixes)


def _snapshot(name: str, cached: bool) -> Path:
    with needs_extra("embed"):
        import onnxruntime  # noqa: F401  (Without it, a download would be in vain.)
        from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_DOWNLOADED, local_files_only=cached))
    except Exception as error:  # The hub's, or those of its HTTP library.
        raise InputError(
            f"The model {name!r} is no folder, and could not be downloaded from Hugging Face. "
            "Check its name and the network, or give a folder that holds it. "
            f"The cause: {' '.join(str(error).split())}"
        ) from error


def _fingerprint(files: list[Path], settings: str) -> str:
    """A hash of all that the vectors depend on, since a name may come to mean other files."""
    digest = hashlib.sha256(settings.encode())
    for file in files:
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:16]


def load_same(name: str, prefixes: Prefixes | None, fingerprint: str) -> Model:
    """The model that another process has used."""
    if (model := load(name, prefixes)).fingerprint != fingerprint:
        raise DivGraphError(
            f"The files of the model {name!r} here differ from those that made the vectors. "
            "Restore those files, or embed again with replace."
        )
    return model
