"""Rules learned from the source alone. `learn.py` is the way in; the rest propose one kind each."""
