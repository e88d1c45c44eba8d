"""Small data sets to try Bayescape on."""
