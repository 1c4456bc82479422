"""From the builds of hand-written files to the text of a matrix."""
