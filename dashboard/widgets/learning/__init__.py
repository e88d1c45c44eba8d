"""The sections of the Learning page."""
