"""Each publisher's file, against a count that shares no code with the readers."""

import gzip
import html
import json
import re
import sqlite3
from collections import Counter
from itertools import combinations, product
from unicodedata import normalize

import pandas as pd
import pytest


def lines(path):
    return gzip.decompress(path.read_bytes()).decode().strip("\n").split("\n")


def text_table(path, **options):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)


def test_films(graph):
    from bokeh_sampledata.movies_data import movie_path

    found = graph("films")
    rows = sqlite3.connect(movie_path).execute('SELECT ID, "Cast" FROM omdb').fetchall()
    assert len(found["Movie"]) == len(rows) == 17_472
    plain = {(name, f"Q{id}") for id, cast in rows for name in cast.split(", ") if name}
    assert {(name, id) for name, id in found["ACTED_IN"] if ", " not in name} <= plain
    assert sum(name.endswith(", Jr.") for name, _ in found["ACTED_IN"]) == sum(
        cast.count(", Jr.") for _, cast in rows
    )
    assert sum(name == "Samuel L. Jackson" for name, _ in found["ACTED_IN"]) == 93
    assert not {"Jr.", "Sr.", "III", "Duchess of Sussex"} & found["Actor"].keys()
    assert found["Movie"]["Q593"] == {
        "title": "A Gang Story",
        "year": 2011,
        "countries": ["Belgium", "France"],
        "genres": ["Drama", "Crime"],
    }


def test_cast_lists(graph, data):
    path = data / "movies/cast.rated.txt.gz"
    films = [line.strip().split("/") for line in lines(path)]
    found = graph("movies", path)
    assert found["ACTED_IN"].keys() == {
        (name.strip(), film[0]) for film in films for name in film[1:]
    }
    assert (len(found["Movie"]), len(found["Actor"])) == (4_527, 122_406)
    assert found["Movie"]["Beach, The (2000 I)"] == {"title": "Beach, The", "year": 2000}
    assert "Guzmán, Luis (I)" in found["Actor"]


def test_netflix(graph, data):
    path = data / "movies/netflix_titles.csv"
    table = text_table(path)
    credits = {
        (re.sub(", +", ", ", normalize("NFC", name).strip().replace("\xa0", " ")), id)
        for id, cast in zip(table.show_id, table.casts, strict=True)
        for name in re.split(r",(?! +Jr\.)", cast)
        if name.strip()
    }
    found = graph("movies", path)
    assert found["Movie"].keys() == set(table.show_id)
    assert found["ACTED_IN"].keys() == credits
    assert "Jr." not in found["Actor"]
    assert all(all(film["countries"]) for film in found["Movie"].values())


@pytest.mark.parametrize(
    ("folder", "options", "keep"),
    [
        ("imdb-2000", {}, "titleType == 'movie'"),
        ("imdb-small", {}, "titleType == 'movie'"),
        ("imdb-small", {"title_type": "all"}, "titleType != ''"),
        ("imdb-small", {"title_type": ["TVepisode"]}, "titleType == 'tvEpisode'"),
        (
            "imdb-2000",
            {"genre": "drama", "from_year": 2018, "to_year": 2019},
            "genres.str.contains('Drama') and startYear in ('2018', '2019')",
        ),
    ],
)
def test_imdb(graph, data, folder, options, keep):
    titles, credits, people = (
        text_table(data / "movies" / folder / f"{name}.tsv", sep="\t", quoting=3)
        for name in ("title.basics", "title.principals", "name.basics")
    )
    kept = titles.query(keep)
    acting = credits[credits.tconst.isin(kept.tconst) & credits.category.str.match("act")]
    pairs = set(zip(acting.nconst, acting.tconst, strict=True))
    names = dict(zip(people.nconst, people.primaryName, strict=True))
    casts = acting.groupby("tconst").nconst.agg(lambda cast: sorted(set(cast)))

    found = graph("imdb", data / "movies" / folder, co_stars=True, **options)
    assert {id: film["title"] for id, film in found["Movie"].items()} == dict(
        zip(kept.tconst, kept.primaryTitle, strict=True)
    )
    assert found["ACTED_IN"].keys() == pairs
    assert {id: actor.get("name") for id, actor in found["Actor"].items()} == {
        id: names.get(id) for id in acting.nconst
    }
    assert found["CO_STARRED"] == Counter(pair for cast in casts for pair in combinations(cast, 2))
    assert sum(found["skipped"].values()) == len(titles) - len(kept) + len(credits) - len(pairs)


def test_aan(graph, data):
    folder = data / "citations/aan"
    citations = {tuple(line.split(" , ")) for line in (folder / "acl.txt").read_text().splitlines()}
    metadata = (folder / "acl-metadata.txt").read_text("latin-1")
    authors = dict(re.findall(r"id = \{(.*)\}\nauthor = \{(.*)\}", metadata))

    found = graph("aan", folder)
    assert found["CITES"].keys() == citations
    assert found["Paper"].keys() == authors.keys() | {id for pair in citations for id in pair}
    assert (len(citations), len(authors)) == (94_973, 18_041)
    wrote = {id: [] for id in found["Paper"]}
    for name, id in found["WROTE"]:
        wrote[id].append(name)
    for id, names in authors.items():
        listed = html.unescape(names).replace("; III,", " III,").split(";")
        assert len(wrote[id]) == len({name.strip() for name in listed} - {""}), names
    assert found["CITES_AUTHOR"] == Counter(
        pair for citing, cited in citations for pair in product(wrote[citing], wrote[cited])
    )
    # As an HTML entity, in UTF-8 and in Windows-1252, all in one file.
    assert {"Daumé III, Hal", "Cristià, Maximiliano", "Kornai, András"} <= found["Author"].keys()
    assert "III, Hal" not in found["Author"]


def test_ieee_vis(graph, data):
    path = data / "citations/ieee-vis-1990-2015.csv"
    table = text_table(path)

    def pairs(column):
        cells = zip(table["Paper DOI"].str.lower(), table[column], strict=True)
        return {
            (id, item.strip()) for id, cell in cells for item in cell.split(";") if item.strip()
        }

    found = graph("papers", path)
    assert len(found["Paper"]) == len(table) == 2_752
    assert found["CITES"].keys() == {(id, cited.lower()) for id, cited in pairs("References")}
    assert len(found["CITES"]) == 9_993
    assert found["WROTE"].keys() == {(name, id) for id, name in pairs("Deduped author names")}


def test_openalex(graph, data, file):
    path = data / "citations/openalex-works.json.gz"
    works = json.loads(gzip.decompress(path.read_bytes()))["works"]
    ids = {work["id"] for work in works}
    cited = [cited for work in works for cited in set(work["referenced_works"])]
    wrote = {(each["author"]["id"], work["id"]) for work in works for each in work["authorships"]}

    found = graph("openalex", path)
    assert len(found["Paper"]) == len(ids)
    assert len(found["WROTE"]) == len(wrote)
    assert len(found["Author"]) == len({author for author, _ in wrote})
    assert len(found["CITES"]) == sum(each in ids for each in cited)
    assert found["skipped"] == {
        "CITES whose Paper is not in the input": sum(each not in ids for each in cited)
    }
    assert found["Paper"]["W2034944362"]["venue"] == "Engineering Geology"
    assert len(graph("openalex", path, outside_references=True)["CITES"]) == len(cited)
    assert graph("openalex", file("\n".join(map(json.dumps, works)))) == found
    assert graph("openalex", file(json.dumps({"meta": {}, "results": works}, indent=1))) == found


def test_snap_and_linqs(graph, data):
    snap, linqs = data / "citations/cit-HepPh.txt.gz", data / "citations/cora.cites"
    found = graph("edges", snap)
    assert found["LINKS_TO"].keys() == {tuple(line.split()) for line in lines(snap)[4:]}
    assert (len(found["Node"]), len(found["LINKS_TO"])) == (34_546, 421_578)
    assert graph("edges", linqs, reverse=True)["LINKS_TO"].keys() == {
        tuple(line.split()[::-1]) for line in linqs.read_text().splitlines()
    }


@pytest.mark.parametrize("corpus", ["clinc150", "cora_titles", "medline_diseases"])
def test_taxonomies_and_documents(graph, data, corpus):
    folder = data / "topics" / corpus
    table = text_table(folder / "taxonomy.csv")
    names = dict(zip(table.topic, table.name, strict=True))
    found = graph("taxonomy", folder / "taxonomy.csv")
    assert {id: topic["name"] for id, topic in found["Topic"].items()} == names
    assert found["SUBTOPIC_OF"].keys() == {(a, b) for a, b, _ in table.values if b}

    documents = list(map(json.loads, lines(folder / "documents.jsonl.gz")))
    found = graph("documents", folder / "documents.jsonl.gz", topics=names)
    assert found["HAS_TOPIC"].keys() == {(each["id"], each["topic"]) for each in documents}
    assert len(found["Document"]) == len(documents)


def test_mesh_and_ohsumed(graph, data):
    headings = {line.rsplit(";")[-1]: line for line in lines(data / "topics/mtrees.bin.gz")}
    tree = graph("mesh", data / "topics/mtrees.bin.gz")
    assert tree["Topic"].keys() == {*headings, *(number[0] for number in headings), "MeSH"}
    assert len(tree["SUBTOPIC_OF"]) == len(tree["Topic"]) - 1
    assert {("A01.236", "A01"), ("A01", "A"), ("A", "MeSH")} <= tree["SUBTOPIC_OF"].keys()

    path = data / "topics/ohsumed.87.excerpt"
    topics = {id: topic["name"] for id, topic in tree["Topic"].items()}
    found = graph("ohsumed", path, topics=topics)
    assert found["Document"].keys() == set(re.findall(r"\.U\n(\d+)", path.read_text()))
    assert len(found["HAS_TOPIC"]) + sum(found["skipped"].values()) == 444
    # Its only major heading among the diseases is Ventricular Fibrillation, C14.280.067.922.
    diseases = graph("ohsumed", path, topics=topics, branch="C14", depth=2)
    assert ("87049087", "C14.280") in diseases["HAS_TOPIC"]
