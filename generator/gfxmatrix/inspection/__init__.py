"""Says what a binary, a folder or an archive really holds. Never runs or loads what it reads."""
