"""Fast versions of the plain operations in the package above, and the comparison that admits them.

Nothing here defines a result: `operation.py` says how a plain definition names its fast versions.
"""
