"""A package, so that its one server stops before other folders' tests start."""
