"""Do sessions unfold as real ones do?"""
