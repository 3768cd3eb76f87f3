"""From a flat list to a taxonomy: merge, link, group and name."""
