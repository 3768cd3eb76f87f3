"""The deployments that compute."""
