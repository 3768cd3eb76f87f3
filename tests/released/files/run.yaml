policy: {encoder: raytaxo-tests/tiny, precision: float32, lora_rank: 1, refinements: 1, state_dim: 8}
data: {wordnet: false, train: train.ptb, dev: dev.ptb}
warm_start: {steps: 10, trees: 4, evaluate_every: 1}
reinforce: {steps: 0}
actors: {count: 1}
tracking: {pictures: 0}
registered: false
