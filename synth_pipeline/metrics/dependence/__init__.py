"""Do columns relate to each other as they do in the source?"""
