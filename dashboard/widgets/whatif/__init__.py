"""The sections of the Inference page."""
