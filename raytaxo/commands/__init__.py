"""One module for each command: `add_arguments(parser)`, `run(args)`, and a docstring as its help.

Heavy imports stay inside `run`, so that `raytaxo --help` answers at once.
"""
