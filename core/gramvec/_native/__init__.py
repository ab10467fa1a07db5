"""Compiling kernels with Numba, and the operations that it lacks."""
