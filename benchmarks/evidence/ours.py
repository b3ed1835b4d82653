"""divgraph's retrievers. Each is a function from a question to the sources of K passages."""

K = 8


def ranker(dg, corpus, words=True, vectors=True, method="evidence", **options):
    index = [corpus.words] * words + [corpus.vectors] * vectors
    if method == "evidence":
        options = {"through": "MENTIONS"} | options

    def retrieve(question):
        ranking = dg.rank(
            search=question.text if words else None,
            vector=question.vector if vectors else None,
            index=index,
            method=method,
            k=K,
            **options,
        )
        return [pick.properties["source"] for pick in ranking]

    return retrieve
