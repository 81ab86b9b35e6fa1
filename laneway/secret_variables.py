"""Lists the variables that hold providers' secrets, and those of sign-in and notifications."""

OIDC_CLIENT_SECRET = "OIDC_CLIENT_SECRET"
NOTIFY_SLACK_URL = "LANEWAY_NOTIFY_SLACK_URL"
NOTIFY_WEBHOOK_URL = "LANEWAY_NOTIFY_WEBHOOK_URL"
NOTIFY_WEBHOOK_SECRET = "LANEWAY_NOTIFY_WEBHOOK_SECRET"

# The agent runner needs only these names, and importing the providers would double the time that
# it takes to start. A test holds the list to what they declare.
_VARIABLES = (
    *("LINEAR_WEBHOOK_SECRET", "LINEAR_API_KEY", "LINEAR_CLIENT_ID", "LINEAR_CLIENT_SECRET"),
    *("GITHUB_WEBHOOK_SECRET", "GITHUB_TOKEN", "GITHUB_APP_ID", "GITHUB_APP_PRIVATE_KEY"),
    *("GITLAB_WEBHOOK_SECRET", "GITLAB_TOKEN"),
    *("GITEA_WEBHOOK_SECRET", "GITEA_TOKEN"),
    *("JIRA_WEBHOOK_SECRET", "JIRA_EMAIL", "JIRA_API_TOKEN"),
)


def secret_variables() -> list[str]:
    of_notifications = NOTIFY_SLACK_URL, NOTIFY_WEBHOOK_URL, NOTIFY_WEBHOOK_SECRET
    return [*_VARIABLES, OIDC_CLIENT_SECRET, *of_notifications]
