"""The `synth-pipeline` command."""

from synth_pipeline.cli.commands import main

__all__ = ["main"]
