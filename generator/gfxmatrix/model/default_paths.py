"""Where a project's matrix is, unless a command is given another."""

MATRIX_PATHS = (".github/gfxmatrix.yaml", ".github/gfxmatrix.yml")
