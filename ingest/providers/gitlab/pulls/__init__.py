"""Works out where GitLab's merge requests stand, and finds those that have changed."""
