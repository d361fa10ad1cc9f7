"""Is the candidate a well-formed table of the source's kind?"""
