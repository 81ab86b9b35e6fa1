"""Works out where GitLab's merge requests stand, and opens and follows those of agents."""
