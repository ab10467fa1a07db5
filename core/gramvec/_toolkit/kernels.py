"""Writing compiled code: decorators, vector instructions and prefetching."""

from gramvec._native.cache import cache_root, source_digest
from gramvec._native.intrinsics import CACHE_LINE, address_of, prefetch_item, prefetch_to_write
from gramvec._native.jit import bind, inline, kernel
from gramvec._native.simd import (
    LANES,
    Constant,
    Lanes,
    Row,
    aligned_copy,
    aligned_zeros,
    keep_order,
    lane_totals,
    lanes_at,
    larger,
    registers,
    row_of,
    smaller,
    splat,
)
