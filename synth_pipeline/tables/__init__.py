"""Read tables, infer kinds from the source, cast the others to them."""
