"""A clone and a branch for each ticket.

The runner's own git works only in repositories that no command can write: the mirror, the kept
commits and a clone that is still being made. Git in any other runs inside the sandbox.
"""
