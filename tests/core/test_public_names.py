import gramvec


def test_every_public_name_is_listed_and_exists():
    assert set(dir(gramvec)) == {*gramvec.__all__, "__version__"}
    assert [getattr(gramvec, name).__name__ for name in gramvec.__all__] == gramvec.__all__
