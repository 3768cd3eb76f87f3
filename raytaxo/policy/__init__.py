"""The policy: encoders, tree state, episodes, decoding and saved policies. Torch, but no Ray."""
