# The baseline: classify each "X is a Y" sentence, then take the maximum spanning arborescence.
name: two-step
registered_name: raytaxo-two-step
policy:
  architecture: pair
  encoder: google-bert/bert-base-uncased
  lora_rank: 0
  state_dim: 0
  decoder: arborescence
data:
  max_terms: 50
  hints: {root: 0, definitions: 0, corpus: 0, starting_tree: 0, lexicon: 0, plurals: 0}
warm_start: {steps: 250, trees: 4, encoder_rate: 3.0e-5, head_rate: 8.0e-4}
reinforce: {steps: 0}
