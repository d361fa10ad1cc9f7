# `make ui` and `make demo` copy this into .dagster/, their DAGSTER_HOME, which holds the history.
telemetry:
  enabled: false

concurrency:
  runs:
    max_concurrent_runs: 1
