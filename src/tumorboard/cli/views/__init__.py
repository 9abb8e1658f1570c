"""What the commands print for a person. Loaded only when they do, since rich is slow to import."""
