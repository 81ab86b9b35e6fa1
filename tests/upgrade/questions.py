"""What the release at migration 0004 was asked. It answered with `answers_at_0004.json`."""

_ITEM = """id key title body url labels createdAt updatedAt archiveReason assignees { identity }
team { key } moves { from to cause at } links { relation origin targetRef target { id } }"""

QUESTIONS = f"""{{
  issues(states: [BACKLOG, TODO, QUEUED, BLOCKED, IN_PROGRESS, IN_REVIEW, DONE, ARCHIVED]) {{
    nodes {{ {_ITEM} state movedLocally pullRequests {{ key }} }}
  }}
  pullRequests {{ nodes {{ {_ITEM} lane checks review headRef }} }}
  found: issues(filter: {{ search: "uploads" }}) {{ nodes {{ key }} }}
  byAddress: issue(ref: "https://linear.app/acme/issue/RIG-1") {{ key }}
  board {{ counts {{ todo queued blocked inProgress inReview }} }}
  statusRules {{ label state }}
  scopes {{ id provider repo enabled items watermark }}
  teams {{ id key name members {{ identity }} ownership {{ kind target }} }}
  fallbacks {{ scopeType scopeId reason }}
  aliases {{ alias canonical }}
  bots
  sharedRepos {{ repo }}
  jobs {{
    id identifier agent status phase attempts
    history {{ number outcome summary }} writeBacks {{ kind status text }}
  }}
}}"""
