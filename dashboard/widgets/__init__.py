"""Controls and page sections."""
