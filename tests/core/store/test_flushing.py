"""A model's tables go to the disk while its index is built."""

import errno
import os

import pytest

from gramvec import ResourceError
from tests.helpers import syllable_words, write_random_model


def test_a_failed_write_that_the_system_reports_once_stops_the_model(tmp_path, monkeypatch):
    failures, fsync = [OSError(errno.ENOSPC, "No space left on device")], os.fsync

    def failing_once(descriptor):
        if failures:
            raise failures.pop()
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", failing_once)
    with pytest.raises(ResourceError, match="free some space"):
        write_random_model(tmp_path / "model", syllable_words(50))
    assert not list(tmp_path.iterdir())
