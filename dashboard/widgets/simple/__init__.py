"""The simple view: one question, its answer, and a few controls."""
