"""One module for each command of `bayescape`."""
