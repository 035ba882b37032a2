"""The whole batch fit: calibrate on held-out folds, set wrong labels aside, fit to the rest."""

import numpy as np

from imapksvm.batches import batched
from imapksvm.model.calibration import as_cases, calibrate, doubted
from imapksvm.model.cooperative import CooperativeModel
from imapksvm.model.rows import BATCH, Floats, Indices
from imapksvm.model.settings import Settings
from imapksvm.model.training import Block, Trainer


class Fitting:
    """Starts with a fair sample of the examples. The others follow in blocks."""

    def __init__(
        self,
        sample: Block,
        chosen: Indices,
        fact_prior: Floats,
        breadth: Indices,
        settings: Settings,
    ) -> None:
        self._breadth, self._settings = breadth, settings
        # The solver stops early, so the order counts a little. It follows from the words alone.
        digests = sample.rows.digests(chosen)
        order = np.argsort(digests, kind="stable")
        chosen, folds = chosen[order], digests[order] % settings.folds
        self._calibration, is_doubted = calibrate(
            sample, chosen, folds, fact_prior, breadth, settings
        )
        self._trainer = Trainer(sample.rows.edges, settings)
        self._trainer.absorb(sample, chosen[~is_doubted])

    def add(self, block: Block, chosen: Indices) -> None:
        """The model so far has not seen the block, so it can tell which labels to doubt."""
        self._trainer.absorb(block, np.setdiff1d(chosen, self._doubted(block, chosen)))

    def model(self) -> CooperativeModel:
        return CooperativeModel(self._trainer.finish(), self._calibration)

    def _doubted(self, block: Block, chosen: Indices) -> list[int]:
        """Only labels that the first views contradict are worth the neighbours' time."""
        quick, suspects = self._calibration.quick, []
        for rows in map(np.array, batched(chosen.tolist(), BATCH)):
            cases = as_cases(block, rows, self._breadth)
            margins = self._trainer.svms.margins(cases.rows)
            log_odds = quick.of_content(margins) + quick.of_sender(cases.facts)
            suspects += rows[quick.doubts(log_odds, block.is_spam[rows])].tolist()
        if not suspects:
            return []
        model, found = self.model(), []
        for rows in map(np.array, batched(suspects, BATCH)):
            held_out = model.assess(as_cases(block, rows, self._breadth), self._settings)
            found += rows[doubted(self._calibration, held_out, block, rows)].tolist()
        return found
