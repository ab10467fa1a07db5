import numpy as np
import pytest

from gramvec._ann.ranking import row_products
from gramvec._tables.rows import make_rows


@pytest.mark.parametrize("encoding", ["float32", "float16"])
@pytest.mark.parametrize("dim", [1, 7, 100])
def test_products_equal_numpys(encoding, dim):
    chance = np.random.default_rng(0)
    values = chance.standard_normal((50, dim)).astype(encoding)
    query = chance.standard_normal(dim, np.float32)
    for count in (0, 1, 4, 11, 50):
        ids = chance.permutation(50)[:count]
        products = row_products(make_rows(dim, values), ids, query)
        np.testing.assert_allclose(products, values[ids].astype(float) @ query, atol=1e-4)
