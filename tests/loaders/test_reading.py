"""Files as people save them give one result, or a message that names the cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import unicodedata
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from divgraph import InputError
from divgraph_loaders import cells, read

ROWS = [
    ["id", "title", "year", "cast"],
    ["007", "Amélie", "2001", "Audrey Tautou, André Dussollier"],
    ["08", 'Iron "Man", 1', "2008", "Robert Downey, Jr., Audrey Tautou"],
    ["8", "Amélie", "", ""],
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
FILMS = {
    "Movie": {
        "007": {"title": "Amélie", "year": 2001},
        "08": {"title": 'Iron "Man", 1', "year": 2008},
        "8": {"title": "Amélie"},
    },
    "Actor": {
        name: {"name": name} for name in ("Audrey Tautou", "André Dussollier", "Robert Downey, Jr.")
    },
    "ACTED_IN": {
        ("Audrey Tautou", "007"): None,
        ("André Dussollier", "007"): None,
        ("Robert Downey, Jr.", "08"): None,
        ("Audrey Tautou", "08"): None,
    },
    "skipped": {},
}


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def zipped(*contents):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"{number}.csv", content)
    return packed.getvalue()


FORMS = {
    "plain": saved(),
    "semicolons": "sep=;\n" + saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "pipes": saved(delimiter="|"),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "byte-order mark and CRLF": "\ufeff" + saved(lineterminator="\r\n"),
    "CR": saved(lineterminator="\r"),
    "blank rows": saved([[], ROWS[0], [""] * 4, *ROWS[1:], []]),
    "title": "Title, cast and year of my films\n\n" + saved(),
    "other names": saved([["Movie_ID", " TITLE", "Release Year", "Actors"], *ROWS[1:]]),
    "other order": saved([row[::-1] for row in ROWS]),
    "trailing separator": saved([[*row, ""] for row in ROWS]),
    "joined files": saved([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "dates": saved().replace("2001", "25.04.2001").replace("2008", "2008-05-02"),
    "decomposed accents": unicodedata.normalize("NFD", saved()),
    "no-break spaces": saved().replace("y T", "y\xa0T", 1),
    "lists with |": saved().replace("u, A", "u|A").replace("., A", ".|A"),
    "JSON": json.dumps(RECORDS, indent=2),
    "JSON page": json.dumps({"name": "mine", "tags": ["a"], "films": RECORDS}),
    "JSON Lines": "\n\n".join(map(json.dumps, RECORDS)),
    "gzip": gzip.compress(saved().encode()),
    "bzip2": bz2.compress(saved().encode()),
    "xz": lzma.compress(saved().encode()),
    "zip": zipped(saved()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_in_any_form(graph, file, form):
    assert graph("movies", file(FORMS[form])) == FILMS


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 2)])
def test_other_encodings_are_named_not_guessed(graph, file, encoding, line):
    path = file(saved().encode(encoding))
    with pytest.raises(InputError, match=f"line {line}: .*--encoding"):
        read("movies", path)
    assert graph("movies", path, encoding=encoding) == FILMS


def test_a_dataframe_with_lists_and_gaps(graph):
    frame = pd.DataFrame(RECORDS).assign(
        year=[2001, 2008, None],
        cast=[
            ["Audrey Tautou", "André Dussollier"],
            "['Robert Downey, Jr.', 'Audrey Tautou']",
            None,
        ],
    )
    assert graph("movies", frame) == FILMS


def test_options_name_other_columns(graph, file):
    path = file(saved([["nr", "titre", "année", "acteurs"], *ROWS[1:]]))
    named = {"id": "Nr", "title": "titre", "year": "année", "cast": "acteurs"}
    assert graph("movies", path, **{f"{role}_column": named[role] for role in named}) == FILMS


@pytest.mark.parametrize(
    "content",
    [
        "01 02\n02   é\n",
        "# From\tTo\r\n01\t02\r\n\r\n02\té\r\n",
        "% konect\n01,02,\n02,é,\n",
        '"01";"02"\n"02";"é"\n',
        "01 ==> 02\n02 ==> é",
        "My network\n\nCited,Citing\n02,01\né,02\n",
        "source target\n01 02\n02 é\n",
        '{"from": "01", "to": "02"}\n{"from": "02", "to": "é"}',
    ],
)
def test_an_edge_list_in_any_form(graph, file, content):
    assert graph("edges", file(content))["LINKS_TO"].keys() == {("01", "02"), ("02", "é")}


def test_weights_of_repeated_edges_add_up(graph, file):
    headerless = file("1;2;0,5\n1;2;1.200,25\n2;1;3\n")
    expected = {("1", "2"): 1200.75, ("2", "1"): 3}
    assert graph("edges", headerless, weight_column="3")["LINKS_TO"] == expected
    assert graph("edges", headerless)["skipped"] == {
        "repeated LINKS_TO": 1,
        "further fields of a row (see --weight-column)": 3,
    }
    frame = pd.DataFrame([[1, 2, 1200.75], [2, 1, 3]])
    numbers = {"source_column": "0", "target_column": "1", "weight_column": "2"}
    assert graph("edges", frame, **numbers)["LINKS_TO"] == expected


ids = st.text("01aé", min_size=1, max_size=3).map("n1{}".format)


@given(st.lists(st.tuples(ids, ids, st.integers(0, 9)), min_size=1))
def test_edges_equal_a_sum_by_hand(edges):
    expected = {}
    for start, end, weight in edges:
        expected[start, end] = expected.get((start, end), 0) + weight
    with read("edges", pd.DataFrame(edges, columns=["From", "To", "Weight"])) as stage:
        assert {(a, b): weight for a, b, weight in stage.links("LINKS_TO")} == expected
        assert {id for id, _ in stage.nodes("Node")} == {id for pair in expected for id in pair}


@pytest.mark.parametrize(
    ("written", "value"),
    [("1.234", 1.234), ("0,125", 0.125), ("1,234.5", 1234.5), ("1 234,5", 1234.5), ("1e3", 1000)],
)
def test_numbers(written, value):
    assert cells.number(written) == value


def test_papers_with_dois_and_surnames_first(graph, file):
    path = file(
        "DOI,Title,Authors,References\n"
        '10.1000/AB,One,"Mei, Q.; Guo, J.",https://doi.org/10.1000/cd; 10.1000/xy\n'
        '10.1000/CD,Two,"Zhu, X.",\n'
        ",No id,,\n"
    )
    found = graph("papers", path, author_network=True)
    assert found["CITES"].keys() == {("10.1000/ab", "10.1000/cd")}
    assert found["CITES_AUTHOR"] == {("Mei, Q.", "Zhu, X."): 1, ("Guo, J.", "Zhu, X."): 1}
    assert found["skipped"] == {"row with no id": 1, "CITES whose Paper is not in the input": 1}


def test_aan_as_its_publisher_ships_it(graph, file):
    metadata = file(
        "id = {A-1}\nauthor = {Mei, Q.}\ntitle = {Over\ntwo lines}\n", "acl-metadata.txt"
    )
    file(gzip.compress(b"A-1 ==> A-2\n"), "acl.txt.gz")
    found = graph("aan", metadata.parent)
    assert found["Paper"] == {"A-1": {"title": "Over two lines"}, "A-2": {}}
    assert found["CITES"].keys() == {("A-1", "A-2")}


def test_topics_with_several_parents_and_unlisted_roots(graph, file):
    found = graph("taxonomy", file("child,parent\nbat,mammal\nbat,flier\nmammal,animal\n"))
    assert found["Topic"].keys() == {"bat", "mammal", "flier", "animal"}
    assert len(found["SUBTOPIC_OF"]) == 3


def test_documents_with_no_id_and_with_no_topic_or_several(graph, file):
    path = file('text,topic\none,"tea, green"\ntwo,\nthree,"a, b"\n')
    found = graph("documents", path, topics={"tea, green": "", "a": "", "b": ""})
    assert len(found["Document"]) == 3
    assert sorted((found["Document"][id]["text"], topic) for id, topic in found["HAS_TOPIC"]) == [
        ("one", "tea, green"),
        ("three", "a"),
        ("three", "b"),
    ]


def test_a_stored_topic_may_look_like_a_missing_value(graph, file):
    path = file("id,text,topic\n1,one,NA;EU\n2,two,n/a\n")
    found = graph("documents", path, topics={"NA": "North America", "EU": "Europe"})
    assert found["HAS_TOPIC"].keys() == {("1", "NA"), ("1", "EU")}


def test_an_edge_that_looks_like_a_header_hides_none_above_it(graph, file):
    edges = [("go", "to"), ("go", "from"), ("from", "to"), ("to", "go")]
    found = graph("edges", file("\n".join(map(" ".join, edges))))
    assert found["LINKS_TO"].keys() == set(edges)


def test_a_folder_of_works_may_mix_packed_and_unpacked_files(graph, file, tmp_path):
    file(gzip.compress(b'{"id": "W1"}'), "a.jsonl.gz")
    file('{"id": "W1"}', "a.jsonl")
    file('{"id": "W2"}', "b.jsonl")
    file('{"entries": []}', "manifest.json")
    assert graph("openalex", tmp_path) == {"Paper": {"W1": {}, "W2": {}}, "skipped": {}}


def test_an_imdb_file_in_parts_is_refused(file, tmp_path):
    for part in 1, 2:
        file("tconst\n", f"title.basics.{part}.tsv")
    with pytest.raises(InputError, match=r"several title\.basics files"):
        read("imdb", tmp_path)


FILM = "id,title,year,cast\n1,One,2001,Actor A\n"
BAD = [
    ("movies", "", {}, "is empty"),
    ("movies", FILM + "2,Two,Too,2002,Actor B\n", {}, "line 3: expected 4 fields, not 5"),
    ("movies", FILM + '2,"Two\n\n",2002\n', {}, "line 3: expected 4 fields, not 3"),
    ("movies", FILM + '2,"Two,2002,\n3,Three,,\n', {}, "line 3: a quotation mark"),
    ("movies", FILM + "2,Two,soon,\n", {}, "line 3: the year .* 'soon'"),
    ("movies", FILM + "1,Two,,\n", {}, r"line 3: another Movie has the id '1' \(.*line 2\)"),
    ("movies", FILM + "x" * 2000 + ",Two,,\n", {}, "line 3: the id of a Movie has over 1,000"),
    ("movies", FILM, {"year_column": "made"}, "no column 'made' among .*'year'"),
    ("movies", FILM, {"encoding": "utf-9"}, "no text encoding 'utf-9'"),
    ("movies", FILM, {"costars": True}, "nearest is 'co_stars'"),
    ("movies", "title,people\nOne,Actor A\n", {}, "no column for the cast .*--cast-column"),
    ("movies", 'title,cast\nBig,"Hanks, Tom"\n', {}, "line 2: .*--list-separator"),
    ("movies", "One (2001)/Actor A\nTwo/Actor B\n", {}, "line 2: expected Title"),
    ("movies", '{"title": "A", "cast": []}\n{"title": \n', {}, "line 2: bad JSON"),
    ("movies", '[{"title": "A", "cast": []}, {"title": ["B"]}]', {}, "item 2: the title must"),
    ("movies", '{"title": "\\ud83d", "cast": []}', {}, "line 1: .*half of a character"),
    ("movies", gzip.compress(FILM.encode())[:-9], {}, "cut short"),
    ("movies", zipped(FILM, FILM), {}, "holds 2 files"),
    ("movies", (FILM * 3000).encode() + b"2,\xe9,,\n", {"merge": True}, "line 6001: .*not utf-8"),
    ("edges", "1 2\n3\n4 5\n", {}, "line 2: expected 2 fields, not 1"),
    ("edges", "left,right\n1,2\n", {}, "line 1: .*--source-column"),
    ("edges", "person,friend\nann,bob\n", {}, "line 1: .*--source-column"),
    ("edges", "1 2 nan\n", {"weight_column": "3"}, "line 1: the weight .* 'nan'"),
    ("edges", "from;to;weight\n1;2;1,200\n", {}, "line 2: .*decimals or thousands"),
    ("aan", "id = {A}\ntitle = {Open\nyear = {2001}\n", {}, "line 2: expected name"),
    ("aan", "A-1 ==> A-2\nA-3\n", {}, "line 2: expected citing"),
    ("imdb", FILM, {}, "title.basics.tsv, compressed or not, is not among"),
    ("openalex", '{"id": "https://openalex.org/A1"}', {}, "line 1: a work's id"),
    ("mesh", "Body Regions;A01\nBreast\n", {}, "line 2: expected Name;TreeNumber"),
    ("ohsumed", ".I 1\n.T\nText\n", {"topics": {"A01": "Body"}}, "line 1: .*no .U"),
    ("ohsumed", ".I 1\n.U\n1\n", {}, "divgraph load mesh"),
    ("taxonomy", "topic,parent\na,b\nb,c\nc,a\n", {}, r"line \d: .*cycle, . > . > . > ."),
    ("taxonomy", "topic,parent\nroot,\na,Root\n", {}, "line 3: .*'Root' is no topic"),
    ("documents", "text,topic\nx,tae\n", {"topics": {"tea": ""}}, "line 2: .*nearest is 'tea'"),
    ("film", FILM, {}, "nearest is 'films'"),
    ("films", FILM, {}, "takes no path"),
]


@pytest.mark.parametrize(("format", "content", "options", "message"), BAD, ids=[b[3] for b in BAD])
def test_bad_input_names_its_cause(file, format, content, options, message):
    with pytest.raises(InputError, match=message):
        read(format, file(content), **options)
