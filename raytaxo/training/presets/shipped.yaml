# The warm start of the shipped policies. Their model card has the whole recipe.
policy: {forests: true, refinements: 3, state_dim: 0, relatives: false}
data:
  file_share: 0.76
  max_terms: 120
  hints: {root: 0.15, definitions: 0.05, corpus: 0.04, starting_tree: 0.16, lexicon: 0.25}
objective: {root_weight: 0.45}
warm_start: {steps: 1150, trees: 6, encoder_rate: 6.0e-4, head_rate: 1.4e-3, evaluate_every: 400}
reinforce: {steps: 0}
