"""Services that take a job from its detection to its last write-back."""
