import typing

import gramvec


def test_every_public_name_is_listed_and_exists():
    assert set(dir(gramvec)) == set(gramvec.__all__)
    values = {name: getattr(gramvec, name) for name in gramvec.__all__}
    defined = {name: value for name, value in values.items() if not typing.get_origin(value)}
    assert [value.__name__ for value in defined.values()] == list(defined)
