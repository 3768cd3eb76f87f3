"""The HTTP service: Ray Serve deployments, their schemas and the review page."""
