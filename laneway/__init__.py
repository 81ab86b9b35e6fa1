"""This is the program: its command line, settings and wiring."""
