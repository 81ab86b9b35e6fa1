"""Says who the viewer is, who else there is, and who changed what."""
