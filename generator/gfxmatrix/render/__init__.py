"""Turns a valid Plan into text. Touches no project file, clock, environment or network."""
