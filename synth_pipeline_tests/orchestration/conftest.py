from synth_pipeline_tests.store.project import project  # noqa: F401
