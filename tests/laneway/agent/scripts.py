"""A shell script that stands in for an agent, and what a ticket can have it do."""

import json
import shlex

# Records its run under the ticket's key, and then does what the ticket's script says.
AGENT = """#!/bin/sh
key=${LANEWAY_TICKET%/*}; RECORD=${0%/*}/${key##*/}
echo "$PWD" >> "$RECORD.runs"
. "$RECORD.sh"
"""
HOLD = 'sleep 600 & echo $! >> "$RECORD.children"; wait'


def reports(outcome="review", **fields):
    return (
        f'printf %s {shlex.quote(json.dumps({"outcome": outcome, **fields}))} > "$LANEWAY_RESULT"'
    )


def first(then, afterwards):
    return f'if [ -e "$RECORD.once" ]; then {afterwards}; else : > "$RECORD.once"; {then}; fi'


REVIEW = reports(summary="It works.")
# The comments on a ticket that ran `REVIEW` once.
WORKED = ["started work", "It works."]
