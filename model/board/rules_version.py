"""Numbers the version of the rules that work out cards, teams, figures and card counts.

A server that finds its cards resolved under another version recomputes them all at start-up. A
test fails when those rules change and this does not.
"""

RULES_VERSION = 3
