"""This package follows the change log, and tells subscribers what changed.

A change passes through `log_follower`, `views`, `event_stream` and `subscriber_broadcast`.
"""
