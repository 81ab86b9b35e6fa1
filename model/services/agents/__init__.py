"""Takes a job from its detection to its last write-back."""
