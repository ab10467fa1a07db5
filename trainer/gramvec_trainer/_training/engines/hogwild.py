"""The default way to train: threads update one table without locks."""

import threading
from concurrent.futures import ThreadPoolExecutor

from gramvec._toolkit.arrays import Floats
from gramvec_trainer._training.engines.learner import Learner
from gramvec_trainer._training.engines.monitor import Monitor
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.engines.schedule import IdSource


class Hogwild:
    def __init__(
        self, plan: TrainingPlan, ids: IdSource, weights: Floats, position: int, threads: int
    ) -> None:
        self._schedule = plan.schedule(ids)
        self.position, self.end = position, self._schedule.steps
        self._weights = weights
        self._learners = [Learner(plan, weights) for _ in range(threads)]
        # A new run has no stand-ins yet, and nor has a checkpoint from before there were any.
        if not weights[plan.layout.all_rows :].any():
            self._learners[0].settle_all()

    def advance(self, monitor: Monitor) -> Floats:
        halt, steps = threading.Event(), iter(range(self.position, self.end))
        with ThreadPoolExecutor(len(self._learners)) as pool:
            workers = [
                pool.submit(learner.work, self._schedule, steps, monitor.add, halt)
                for learner in self._learners
            ]
            monitor.watch(workers, halt, when=lambda: monitor.stopping or monitor.checkpoint_due)
        self.position = next(steps, self.end)
        if self.position == self.end:
            self._learners[0].settle_all()
        return self._weights
