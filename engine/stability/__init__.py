"""Which edges and predictions to trust."""
