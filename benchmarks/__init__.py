"""The calibration study and the timings, which the docs explain."""
