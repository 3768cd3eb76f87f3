"""Blends an advisor's answers with what the policy believes."""
