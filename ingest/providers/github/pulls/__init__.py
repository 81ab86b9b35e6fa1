"""Works out where GitHub's pull requests stand, and opens and reads those of agents."""
