"""Blind trials: faults and honest candidates, invented and labelled by a language model that had
seen neither the product's code nor its tests.

In each module, a function `fault_*` or `honest_*` takes the data folder and returns the arguments
of `evaluate`. The `leaks` trials are judged by the privacy family alone.
"""
