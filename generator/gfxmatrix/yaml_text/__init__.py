"""YAML with the position and the own text of every value, for the matrix reader and the CI readers."""
