"""Compiling kernels: numba's options, vector lanes, prefetch and alignment."""
