# The size of the tree state, which REINFORCE learns. 0 turns it off, and 768, a base encoder's
# own width, is the paper's "no projection".
share_warm_start: true
grid:
  policy.state_dim: [0, 50, 100, 500, 768]
grace: 60
train:
  reinforce.steps: 120
