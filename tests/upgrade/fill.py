"""Run by an earlier release: fill a local server, and write down what that release reads from it.

Arguments: the server's home, the folder of files to load, and the names to store things under.
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import divgraph
import divgraph_loaders
from divgraph.local.server import LocalServer

home, files, *names = sys.argv[1:]
server = LocalServer(Path(home))
try:
    with server.start().driver() as driver:
        dg = divgraph.DivGraph(driver)
        for format, options in json.loads(Path(files, "loads.json").read_text()).items():
            divgraph_loaders.load(driver, format, Path(files, f"{format}.csv"), **options)
        for name in names:
            dg.rank(
                label="Document",
                key="id",
                seeds=["d0"],
                relationship="CITES",
                write=name,
                owner="d0",
            )
            dg.topics.fit(name)
            dg.topics.write(name)
        ranking = dg.rankings.get(names[0])
        found = {
            "sources": [divgraph.__file__, divgraph_loaders.__file__],
            "picks": [asdict(pick) for pick in ranking],
            "metrics": asdict(ranking.metrics),
            "predictions": [
                asdict(each) for each in dg.topics.predict(names[0], texts=["purr fur"], k=3)
            ],
        }
    Path(files, "found.json").write_text(json.dumps(found))
finally:
    server.stop()
