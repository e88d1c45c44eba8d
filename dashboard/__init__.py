"""All the presentation: the command, the server, figures, widgets and reports."""
