import json
from pathlib import Path
from tempfile import mkdtemp

import pytest

from divgraph.embed.options import DEFAULT_MODEL

LINKED = ["onnx/model.onnx", "tokenizer.json"]
PASSAGES = {
    "tea": "Green tea is made from unoxidised leaves.",
    "wind": "Turbines turn the wind into electricity.",
    "bread": "Sourdough rises overnight.",
    "cats": "A kitten purrs when it is content.",
}


@pytest.fixture
def passages(cypher, embedding_model):
    cypher(
        "UNWIND keys($all) AS id CREATE (:Document {id: id, text: $all[id]})",
        all=PASSAGES,
    )


@pytest.fixture
def folder_with(embedding_model, tmp_path):
    """Makes a folder with the default model's weights, and other files as given."""
    from huggingface_hub import snapshot_download

    cached = Path(snapshot_download(DEFAULT_MODEL, local_files_only=True, allow_patterns=LINKED))

    def make(steps=("Pooling", "Normalize"), pooling="cls_token", **general):
        folder = Path(mkdtemp(dir=tmp_path)).resolve()
        modules = [{"type": f"models.{each}", "path": each} for each in ("Transformer", *steps)]
        files = {
            "modules.json": modules if steps else [],
            "Pooling/config.json": {f"pooling_mode_{pooling}": True},
            "sentence_bert_config.json": {"max_seq_length": 256},
            "config_sentence_transformers.json": {"prompts": {"query": "query: "}} | general,
        }
        (folder / "Pooling").mkdir()
        for name, content in files.items():
            (folder / name).write_text(json.dumps(content))
        for name in LINKED:
            (folder / Path(name).name).symlink_to(cached / name)
        return folder

    return make
