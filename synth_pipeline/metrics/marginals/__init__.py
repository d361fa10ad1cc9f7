"""Does each column, on its own, look like the source's?"""
