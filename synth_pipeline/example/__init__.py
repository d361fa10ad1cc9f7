"""Real flights, a small generator, and the evaluation that gates it."""
