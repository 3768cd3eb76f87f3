"""`python -m raytaxo` is the `raytaxo` command."""

from raytaxo.cli import main

main()
