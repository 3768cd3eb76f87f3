"""Rollout actors and the central learner."""
