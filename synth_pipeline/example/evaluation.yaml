name: flights
source: source.parquet
holdout: holdout.parquet
# `synthetic` and `out` are added by project.py, since they depend on where the example runs.
sessions: {key: tailnum, time: departure, states: [dest], metadata: [carrier]}
target: carrier
sensitive: [arr_delay]
rules:
  flights go somewhere: origin <> dest AND distance > 0
