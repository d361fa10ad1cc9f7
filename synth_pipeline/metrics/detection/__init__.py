"""Can a model tell synthetic rows from real ones?"""
