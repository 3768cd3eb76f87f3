"""MLflow's store and registry."""
