"""Plots and the report, drawn from stored results alone."""
