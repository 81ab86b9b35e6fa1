"""Works out where Gitea's pull requests stand, and finds those that have changed."""
