"""Names what a person types to run Laneway, for the messages that advise a command."""

import os

# A checkout's `./run` sets this, since its user has no `laneway` on the path.
PROGRAM = os.environ.get("LANEWAY_PROGRAM") or "laneway"
