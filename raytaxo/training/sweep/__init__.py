"""Sweeps with Ray Tune, in which each trial is a run of the real trainer."""
