"""Does the cloud of points have the source's shape?"""
