"""The sections of the Stability page."""
