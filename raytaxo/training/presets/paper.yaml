# E2TCM as published: a sentence for each action, the tree read by the language model, a random
# first term, and every weight fine-tuned by REINFORCE on edge F1. It needs a GPU, or a small encoder.
name: paper
registered_name: raytaxo-paper
policy:
  architecture: pair
  encoder: google-bert/bert-base-uncased
  lora_rank: 0
  first_term: random
  insert: false
  state_dim: 100
data:
  max_terms: 50
  hints: {root: 0, definitions: 0, corpus: 0, starting_tree: 0, lexicon: 0, plurals: 0}
objective: {end_to_end: true, ancestor_reward: 0}
warm_start: {steps: 250, trees: 4, encoder_rate: 3.0e-5, head_rate: 8.0e-4}
reinforce: {steps: 250, trees: 2, encoder_rate: 5.0e-6, head_rate: 1.0e-4, evaluate_every: 125}
