"""Array algorithms that no library offers fast enough. They know nothing of tables."""
