"""The default way to train: threads update one table without locks."""

import threading
from concurrent.futures import ThreadPoolExecutor

from gramvec._arrays import Floats
from gramvec_trainer._learner import Learner, Lesson
from gramvec_trainer._monitor import Monitor
from gramvec_trainer._schedule import IdSource


class Hogwild:
    def __init__(
        self, lesson: Lesson, ids: IdSource, weights: Floats, position: int, threads: int
    ) -> None:
        self._schedule = lesson.schedule(ids)
        self.position, self.end = position, self._schedule.steps
        self._weights = weights
        self._learners = [Learner(lesson, weights) for _ in range(threads)]
        self._lock = threading.Lock()

    def weights(self) -> Floats:
        return self._weights

    def advance(self, monitor: Monitor) -> None:
        halt = threading.Event()
        with ThreadPoolExecutor(len(self._learners)) as pool:
            workers = [pool.submit(self._work, each, monitor, halt) for each in self._learners]
            monitor.watch(workers, halt, when=lambda: monitor.stopping or monitor.checkpoint_due)

    def _work(self, learner: Learner, monitor: Monitor, halt: threading.Event) -> None:
        while not halt.is_set():
            with self._lock:
                step = self.position
                if step == self.end:
                    return
                self.position += 1
            monitor.add(learner.run(self._schedule, step))
