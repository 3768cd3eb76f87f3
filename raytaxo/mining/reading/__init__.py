"""From the files of a corpus to passages of text."""
