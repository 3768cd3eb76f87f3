"""An optional language model, whose answers are evidence for the policy."""
