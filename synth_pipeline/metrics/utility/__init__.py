"""Does a model trained on the candidate work on real data?"""
