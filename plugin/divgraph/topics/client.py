"""`dg.topics`: topic models from Python."""

import builtins
from typing import TYPE_CHECKING, Any, Unpack

from divgraph.base.kinds import NAME
from divgraph.base.progress import Progress, silent
from divgraph.base.signatures import takes
from divgraph.keywords import EvaluateKeywords, FitKeywords, PredictKeywords, WriteKeywords
from divgraph.results.topics import Evaluation, Fit, Labelling, Prediction
from divgraph.store.runner import Database
from divgraph.store.topics import models
from divgraph.topics import labelling, predicting
from divgraph.topics.options import EvaluateOptions, FitOptions, PredictOptions, WriteOptions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

THREADS = 2  # One computes while the server works for the other.


class Topics:
    """The topic models of one database."""

    # Learning and drawing are imported on use: labelling starts a second sooner without them.

    def __init__(self, database: Database) -> None:
        self._database = database

    @takes(FitOptions)
    def fit(
        self, /, name: str, *, progress: Progress = silent, **options: Unpack[FitKeywords]
    ) -> Fit:
        """Learn from the documents that have topics, and store the model in place of the last.

        Args:
            name: The name to store the model under.
            progress: Called with the name of a step, the work done, and its total if known.
            **options

        Returns:
            The counts of documents, topics and features, and the id of this fit.

        Raises:
            InputError: An option is wrong, the examples have fewer than two topics, or the
                taxonomy has a cycle. A model of that name stays as it was.

        Example:
            >>> fit = dg.topics.fit("nature")
            >>> fit.documents, fit.topics
            (12, 4)
        """
        from divgraph.topics.training import fit

        return fit(self._database, _checked(name), FitOptions.of(options), progress)

    @takes(PredictOptions)
    def predict(
        self, /, name: str, **options: Unpack[PredictKeywords]
    ) -> builtins.list[Prediction]:
        """Find the `k` nearest topics of some `texts`, `vectors` or `nodes`. Stores nothing.

        Args:
            name: The model.
            **options

        Returns:
            Each document's answers in turn, best first. One with nothing to go on, such as no
            known word, gets a single answer without a topic.

        Raises:
            InputError: There is no such model, or the input is not what it was fitted on.

        Example:
            >>> _ = dg.topics.fit("nature")
            >>> dg.topics.predict("nature", texts=["my kitten has whiskers"])[0].topic
            'cats'
        """
        return predicting.predict(self._database, _checked(name), PredictOptions.of(options))

    @takes(WriteOptions)
    def write(
        self,
        /,
        name: str,
        *,
        client: Any = None,
        progress: Progress = silent,
        **options: Unpack[WriteKeywords],
    ) -> Labelling:
        """Give a LABELED_AS relationship to each document without a topic or a current label.

        Each batch is a transaction, so after an interruption the same call does the rest.

        Args:
            name: The model.
            client: A Dask client, whose workers then do the work.
            progress: Called with the name of a step, the documents done, and their total.
            **options

        Returns:
            How many documents were labelled, and how many had nothing to go on.

        Raises:
            InputError: There is no such model, or an option is wrong. Nothing has been written.
            DivGraphError: A document stopped the run after others were labelled.

        Example:
            >>> _ = dg.topics.fit("nature")
            >>> dg.topics.write("nature").labelled
            1
        """
        checked = WriteOptions.of(options)
        return labelling.write(self._database, _checked(name), checked, client, progress, THREADS)

    @takes(EvaluateOptions)
    def evaluate(self, /, name: str, **options: Unpack[EvaluateKeywords]) -> Evaluation:
        """Fit again without some documents and test on those, beside a flat classifier.

        Args:
            name: The model whose options are used. It is not changed.
            **options

        Returns:
            The loss and accuracy of both classifiers, and the costliest confusions.

        Raises:
            InputError: There is no such model, or nothing is left to learn from or to test on.

        Example:
            >>> _ = dg.topics.fit("nature")
            >>> found = dg.topics.evaluate("nature", holdout=0.3)
            >>> found.trained + found.tested + found.skipped
            12
        """
        from divgraph.topics.evaluation import evaluate

        return evaluate(self._database, _checked(name), EvaluateOptions.of(options))

    def plot(self, name: str) -> "Figure":
        """Draw a model's prototypes in two dimensions, coloured by branch (extra: `plot`).

        Returns:
            A Matplotlib figure, to show or to `savefig`.

        Raises:
            InputError: There is no such model.
        """
        from divgraph.topics.picture import plot

        return plot(self._database, _checked(name))

    def drop(self, name: str) -> bool:
        """Delete a model and its labels.

        Returns:
            Whether there was anything to delete.

        Raises:
            InputError: A relationship of yours touches the model. Nothing has been deleted.
        """
        return labelling.drop(self._database, _checked(name))

    def list(self) -> builtins.list[str]:
        """The names of the stored models, sorted."""
        return self._database.read(models.names)


def _checked(name: str) -> str:
    NAME.check("name", name)
    return name
