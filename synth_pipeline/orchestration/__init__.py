"""Assets, checks, resources, triggers and the component: the only Dagster imports."""
