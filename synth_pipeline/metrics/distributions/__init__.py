"""Compare one distribution across the tables: its distance, what differs, and its chart."""
