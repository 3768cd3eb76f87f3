"""The pair classifier, and how it is fitted."""
