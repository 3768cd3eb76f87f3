# The warm start's peak learning rates, for the encoder's adapters and for the policy network.
log_uniform:
  warm_start.encoder_rate: [1.0e-4, 2.0e-3]
  warm_start.head_rate: [2.0e-4, 3.0e-3]
samples: 8
grace: 125
train:
  reinforce.steps: 0
