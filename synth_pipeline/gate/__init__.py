"""References and noise become limits, limits become checks, and checks become a verdict."""
