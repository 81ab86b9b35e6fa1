"""Works out where GitHub's pull requests stand, and finds those that have changed."""
