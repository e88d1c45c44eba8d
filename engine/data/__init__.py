"""From a source to encoded tables."""
