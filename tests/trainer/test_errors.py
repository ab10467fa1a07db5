import pickle

import pytest

import gramvec
import gramvec_trainer

PUBLIC = [getattr(each, name) for each in (gramvec, gramvec_trainer) for name in each.__all__]
ERRORS = [each for each in PUBLIC if isinstance(each, type) and issubclass(each, BaseException)]
MORE_ARGUMENTS = {gramvec.QueryError: ["k"], gramvec_trainer.TrainingInterrupted: [15]}


@pytest.mark.parametrize("kind", ERRORS)
def test_an_error_crosses_between_processes_whole(kind):
    error = kind("the cause", *MORE_ARGUMENTS.get(kind, []))
    error.add_note("in job 7")
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (kind, "the cause", vars(error))
