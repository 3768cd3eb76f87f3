"""What is wrong with a taxonomy, by rules and by the policy, and how to mend it."""
