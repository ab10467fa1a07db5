import multiprocessing
import subprocess
import sys
import threading

import pytest

from gramvec._base.resources import available_cpus
from gramvec._base.threads import sum_on_all_cpus


def meet_on_all_cpus():
    """Finishes only if every CPU's thread takes a part."""
    barrier = threading.Barrier(available_cpus(), timeout=30)
    return sum_on_all_cpus(lambda _: barrier.wait() + 1, range(available_cpus()))


def test_each_part_is_worked_once():
    assert sum_on_all_cpus(int, range(100_000)) == sum(range(100_000))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_gets_threads_of_its_own():
    expected = sum(range(available_cpus() + 1))
    assert meet_on_all_cpus() == expected
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply(meet_on_all_cpus) == expected


def test_work_is_still_done_while_the_program_ends():
    program = (
        "import atexit; from gramvec._base.threads import sum_on_all_cpus;"
        "atexit.register(lambda: print(sum_on_all_cpus(int, range(5))))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "10\n"
