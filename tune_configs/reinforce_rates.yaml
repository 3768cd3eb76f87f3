# REINFORCE's peak learning rates, for the encoder's adapters and for the policy network.
share_warm_start: true
log_uniform:
  reinforce.encoder_rate: [3.0e-6, 3.0e-4]
  reinforce.head_rate: [1.0e-5, 1.0e-3]
samples: 8
grace: 30
train:
  objective.end_to_end: true
  reinforce.steps: 120
