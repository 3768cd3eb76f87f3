"""Training on Ray, with runs and policies recorded in MLflow."""
