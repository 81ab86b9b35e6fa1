"""Sends notifications, to Slack and as signed webhooks."""
