"""The parts of the Data and Parameters pages."""
