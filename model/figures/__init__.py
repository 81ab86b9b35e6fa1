"""Pure rules for the figures: themes, effort, and when work began and ended."""
