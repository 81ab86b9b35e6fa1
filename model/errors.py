"""Errors whose message is written for the person who caused them."""


class Refused(Exception):
    """Input that Laneway will not act on. The message names the cause and is safe to show."""


class DatabaseDown(Exception):
    """The database cannot be reached just now."""


class SchemaChanged(DatabaseDown):
    """A migration has outdated the prepared statements. A second try prepares them anew."""


class Unstorable(Exception):
    """The database refused a value."""


class Overloaded(Exception):
    """This process has too much of some work just now. The message says which."""
