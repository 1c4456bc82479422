"""Views of findings and plans."""
