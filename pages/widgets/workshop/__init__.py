"""The parts of the Workshop page."""
