import pytest

from divgraph_loaders import read


@pytest.fixture
def file(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def write(content, name="my input.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def graph():
    """All that a reader finds: nodes by label and id, and weights by type and ends."""

    def found(format, *sources, **options):
        with read(format, *sources, **options) as stage:
            nodes = {label: dict(stage.nodes(label)) for label in stage.node_counts}
            links = {
                each.type: {(start, end): weight for start, end, weight in stage.links(each.type)}
                for each in stage.link_counts
            }
            return nodes | links | {"skipped": dict(stage.skipped)}

    return found
