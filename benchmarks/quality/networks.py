"""The real networks, as arrays. Each node has hidden labels, and papers have a text."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.harness import DATA
from divgraph.base.progress import silent
from divgraph.core.similarity import Links, SharedNeighbours
from divgraph_loaders import formats
from divgraph_loaders.records import Link, Node
from divgraph_loaders.source import Source


@dataclass
class Network:
    links: sparse.csr_array  # Citing by cited or, if `through`, actors by films.
    labels: list[list]
    through: bool = False
    texts: list[str] = field(default_factory=list)
    genres: dict[str, list[int]] = field(default_factory=dict)  # The films of each.
    citers: sparse.csr_array | None = None

    def similarity(self, nodes=slice(None)):
        """The similarity among some nodes, as the database would give it."""
        if self.through:
            credits = self.links[nodes].tocoo()
            return SharedNeighbours.from_pairs(credits.shape[0], credits.row, credits.col)
        among = self.links[nodes][:, nodes].tocoo()
        weights = None if (among.data == 1).all() else among.data
        return Links.from_pairs(among.shape[0], among.row, among.col, weights)

    @property
    def covering(self):
        """Row i holds what node i covers: its films, or the papers that cite it."""
        if self.through:
            return self.links
        return self.links.T.tocsr() if self.citers is None else self.citers


@cache
def cora():
    folder = DATA / "topics/cora_titles"
    papers = pd.read_json(folder / "documents.jsonl.gz", lines=True, dtype=str)
    pairs = pd.read_csv(folder / "citations.csv.gz", dtype=str).to_numpy()
    links = _matrix(pairs, papers.id, papers.id)
    return Network(links, [[topic] for topic in papers.topic], texts=list(papers.text))


@cache
def vis():
    papers = pd.read_csv(DATA / "citations/ieee-vis-1990-2015.csv", dtype=str).fillna("")
    papers["id"] = papers["Paper DOI"].str.lower()
    papers = papers.drop_duplicates("id")
    cited = papers["References"].str.lower().str.split(";")
    pairs = [(id, other) for id, others in zip(papers.id, cited, strict=True) for other in others]
    keywords = papers["Author Keywords"].str.lower().str.findall(r"[^,;\s][^,;]*[^,;\s]")
    texts = papers["Paper Title"] + " " + papers["Abstract"]
    return Network(_matrix(pairs, papers.id, papers.id), list(keywords), texts=list(texts))


@cache
def hep_ph():
    pairs = _read("edges", "citations/cit-HepPh.txt.gz")[1]["LINKS_TO"]
    ids = _ids(pairs)
    years = [[id.zfill(7)[:2]] for id in ids]  # An arXiv number starts with its year.
    return Network(_matrix(pairs, ids, ids), years)


@cache
def aan_papers():
    nodes, pairs = _read("aan", "citations/aan")
    ids = _aan_ids()
    papers = [nodes["Paper"].get(id, {}) for id in ids]
    venues = [[paper["venue"]] if paper.get("venue") else [] for paper in papers]
    titles = [paper.get("title") or "" for paper in papers]
    return Network(_matrix(pairs["CITES"], ids, ids), venues, texts=titles)


@cache
def aan_authors():
    nodes, pairs = _read("aan", "citations/aan")
    papers, wrote = aan_papers(), _matrix(pairs["WROTE"], list(nodes["Author"]), _aan_ids())
    links = (wrote @ papers.links @ wrote.T).tocsr()
    return Network(links, _commonest(wrote, papers.labels), citers=wrote @ papers.covering)


@cache
def netflix():
    return _actors(*_read("movies", "movies/netflix_titles.csv"))


@cache
def wikidata():
    return _actors(*_read("films"))


@cache
def cast_rated():
    return _actors(*_read("movies", "movies/cast.rated.txt.gz"))


def _actors(nodes, pairs):
    """An actor's label is the commonest country of their films or, with no countries, decade."""
    films = list(nodes["Movie"].values())
    credits = _matrix(pairs["ACTED_IN"], list(nodes["Actor"]), list(nodes["Movie"]))
    labels = [film.get("countries", [(film["year"] or 0) // 10]) for film in films]
    genres = defaultdict(list)
    for position, film in enumerate(films):
        for genre in film.get("genres", []):
            genres[genre].append(position)
    return Network(credits, _commonest(credits, labels), through=True, genres=genres)


def _aan_ids():
    nodes, pairs = _read("aan", "citations/aan")
    return sorted({*nodes["Paper"], *_ids(pairs["CITES"])})


@cache
def _read(format, *paths):
    """The properties of the nodes by label and id, and the pairs of ids by relationship type."""
    reader = formats.find(format)
    options = reader.Options()
    sources = [Source(DATA / path, options.encoding, silent) for path in paths]
    nodes, pairs = defaultdict(dict), defaultdict(list)
    for record in reader.read(sources, options):
        if isinstance(record, Node):
            nodes[record.label][record.id] = record.properties
        elif isinstance(record, Link):
            pairs[record.relation.type].append((record.source, record.target))
    return nodes, pairs


def _ids(pairs):
    return sorted({id for pair in pairs for id in pair})


def _matrix(pairs, row_ids, column_ids):
    """Ones at the distinct pairs whose ids are known."""
    starts, ends = zip(*pairs, strict=True)
    rows, columns = pd.Index(row_ids).get_indexer(starts), pd.Index(column_ids).get_indexer(ends)
    known = (rows >= 0) & (columns >= 0)
    entries = np.ones(known.sum()), (rows[known], columns[known])
    return sparse.csr_array(entries, shape=(len(row_ids), len(column_ids))).sign()


def _commonest(works, labels):
    """For each person, the commonest label among their works."""
    counts = (
        Counter(label for work in own for label in labels[work])
        for own in np.split(works.indices, works.indptr[1:-1])
    )
    return [[label for label, _ in count.most_common(1)] for count in counts]
