"""The loops of a query that numpy cannot run in one pass. They are written for numba, and compiled ahead of time.

A kernel is annotated with the types of `operands`, returns an int, and allocates nothing: its caller passes the arrays
that it fills. Every index is checked, so a damaged model raises `IndexError`. Other functions here serve kernels only.
"""
