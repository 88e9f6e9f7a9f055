"""Turns kernels into machine code. Importing anything in here but `lazy` or `notices` imports Numba."""
