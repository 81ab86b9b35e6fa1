"""Does the work for agents that needs a live read of the tracker."""
