"""A model is used as its files say, or else refused."""

import gzip
import json
import subprocess
import sys

import numpy as np
import pytest

from divgraph import InputError
from divgraph.embed.model import load
from divgraph.embed.settings import Prefixes


def test_the_default_gives_the_stored_vectors_of_musique(embedding_model, data):
    folder = data / "judged" / "musique"
    stored = np.load(folder / "vectors.npz")
    with gzip.open(folder / "questions.jsonl.gz") as lines:
        questions = [json.loads(line)["question"] for line in lines][:20]
    found = [embedding_model.embed_question(each)[0] for each in questions]
    np.testing.assert_allclose(found, stored["questions"][:20], atol=1e-3)


def test_pooling_and_prefixes_follow_the_files(embedding_model, folder_with):
    prompts = {"query": "query: ", "passage": "passage: "}
    model = load(str(folder_with(["Pooling"], "mean_tokens", prompts=prompts)))
    for embed, prefix in ((model.embed_question, "query: "), (model.embed_text, "passage: ")):
        vector, expected = embed("tea")[0], embedding_model.embed_text(prefix + "tea")[0]
        length = np.linalg.norm(vector)
        assert length > 2
        np.testing.assert_allclose(vector / length, expected, atol=1e-6)
    first_token = load(str(folder_with(prompts={})), Prefixes()).embed_text("tea")[0]
    assert first_token @ embedding_model.embed_text("tea")[0] < 0.9


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"steps": []}, "no modules.json"),
        ({"steps": ["Pooling", "Dense"]}, "its steps are Transformer, Pooling, Dense"),
        ({"pooling": "lasttoken"}, "its pooling is lasttoken"),
        ({"similarity_fn_name": "dot"}, "compared by dot"),
        ({"prompts": {"query": "", "document": ""}}, "give embed a query_prefix"),
    ],
    ids=str,
)
def test_what_cannot_be_followed_is_refused(folder_with, files, message):
    with pytest.raises(InputError, match=message):
        load(str(folder_with(**files)))


def test_a_damaged_or_absent_folder_is_refused(folder_with):
    folder = folder_with()
    (folder / "model.onnx").unlink()
    with pytest.raises(InputError, match="it needs a tokenizer"):
        load(str(folder))
    (folder / "model.onnx").write_text("half a download")
    with pytest.raises(InputError, match="cannot be used"):
        load(str(folder))
    with pytest.raises(InputError, match="There is no model folder"):
        load(str(folder / "absent"))


def test_a_text_is_cut_only_beyond_the_window(embedding_model):
    # Two of its 256 tokens mark the start and the end.
    (whole, fits), (cut, is_cut) = (embedding_model.embed_text("tea " * n) for n in (254, 255))
    assert (fits, is_cut) == (False, True)
    assert (whole == cut).all()


def test_a_cached_model_is_loaded_once_and_without_the_network(embedding_model):
    code = f"""
import sys
from divgraph.embed.model import load
events = []
sys.addaudithook(lambda event, _: events.append(event))
assert load({embedding_model.name!r}) is load({embedding_model.name!r})
assert not {{"socket.connect", "socket.getaddrinfo"}} & set(events)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
