import multiprocessing
import subprocess
import sys
import threading

import pytest

from gramvec._base.resources import available_cpus
from gramvec._base.threads import do_behind, map_on_threads


def meet_on_all_cpus():
    """Finishes only if every CPU's thread takes a part."""
    barrier = threading.Barrier(available_cpus(), timeout=30)
    return sum(map_on_threads(lambda _: barrier.wait() + 1, range(available_cpus())))


def test_each_part_is_worked_once():
    assert map_on_threads(str, range(100_000)) == list(map(str, range(100_000)))


@pytest.mark.parametrize(("threads", "ahead"), [(1, 1), (2, 1), (3, 5)])
def test_parts_are_worked_in_order_and_never_read_far_ahead(threads, ahead):
    done = []

    def parts():
        for part in range(200):
            assert part - len(done) <= ahead
            yield part

    do_behind(done.append, parts(), threads, str, ahead)
    assert done == list(map(str, range(200)))
    with pytest.raises(ZeroDivisionError):
        do_behind(done.append, range(-9, 9), threads, lambda part: 1 / part, ahead)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_gets_threads_of_its_own():
    expected = sum(range(available_cpus() + 1))
    assert meet_on_all_cpus() == expected
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply(meet_on_all_cpus) == expected


def test_work_is_still_done_while_the_program_ends():
    program = (
        "import atexit; from gramvec._base.threads import map_on_threads;"
        "atexit.register(lambda: print(sum(map_on_threads(int, range(5)))))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "10\n"
