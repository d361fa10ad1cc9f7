"""Does the candidate give real records away?"""
