from gfxmatrix.cli.main import main

main()
