"""`dg.topics`: topic models from Python."""

import builtins
from typing import TYPE_CHECKING, Any

from divgraph.base.options import NAME, shows
from divgraph.base.progress import Progress, silent
from divgraph.results.topics import Evaluation, Fit, Labelling, Prediction
from divgraph.store.runner import Database
from divgraph.store.topics import models
from divgraph.topics import labelling, predicting
from divgraph.topics.options import EvaluateOptions, FitOptions, PredictOptions, WriteOptions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

THREADS = 2  # One computes while the server works for the other.


class Topics:
    """The topic models of one database. See docs/topics.md."""

    # Learning and drawing are imported on use: labelling starts a second sooner without them.

    def __init__(self, database: Database) -> None:
        self._database = database

    @shows(FitOptions)
    def fit(self, /, name: str, *, progress: Progress = silent, **options: Any) -> Fit:
        """Learn from the documents that have topics, and store the model in place of the last."""
        from divgraph.topics.training import fit

        return fit(self._database, _checked(name), FitOptions.of(options), progress)

    @shows(PredictOptions)
    def predict(self, /, name: str, **options: Any) -> builtins.list[Prediction]:
        """The `k` nearest topics of each text, vector or node in turn. Stores nothing."""
        return predicting.predict(self._database, _checked(name), PredictOptions.of(options))

    @shows(WriteOptions)
    def write(
        self, /, name: str, *, client: Any = None, progress: Progress = silent, **options: Any
    ) -> Labelling:
        """Label the documents that need it; given a Dask `client`, on its workers."""
        checked = WriteOptions.of(options)
        return labelling.write(self._database, _checked(name), checked, client, progress, THREADS)

    @shows(EvaluateOptions)
    def evaluate(self, /, name: str, **options: Any) -> Evaluation:
        """Measure the model's recipe on held-out documents, beside a flat classifier."""
        from divgraph.topics.evaluation import evaluate

        return evaluate(self._database, _checked(name), EvaluateOptions.of(options))

    def plot(self, name: str) -> "Figure":
        """The prototypes in two dimensions, coloured by branch."""
        from divgraph.topics.picture import plot

        return plot(self._database, _checked(name))

    def drop(self, name: str) -> bool:
        """Delete a model and its labels. Returns whether there was anything to delete."""
        return labelling.drop(self._database, _checked(name))

    def list(self) -> builtins.list[str]:
        """The names of the stored models, sorted."""
        return self._database.read(models.names)


def _checked(name: str) -> str:
    NAME.check("name", name)
    return name
