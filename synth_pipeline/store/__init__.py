"""What lies in `out`: snapshots, working files, history and the release."""
