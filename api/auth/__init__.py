"""This package decides who a request is from, and whether it is served."""
