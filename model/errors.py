"""Defines the errors whose message is written for the person who meets them."""


class Refused(Exception):
    """Laneway will not act on this input. The message names the cause and is safe to show."""


class DatabaseDown(Exception):
    """The database cannot be reached just now."""


class SchemaChanged(DatabaseDown):
    """A migration has outdated the prepared statements. A second try prepares them anew."""


class Unstorable(Exception):
    """The database refused a value."""


class Overloaded(Exception):
    """This process has too much of some work just now. The message says which."""
