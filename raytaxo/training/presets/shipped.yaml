# The shipped English policy. Its model card has the whole command, with the data files.
name: shipped
policy: {encoder: sentence-transformers/all-mpnet-base-v2}
data: {max_terms: 130}
warm_start: {steps: 1000, trees: 64, encoder_rate: 1.0e-3, head_rate: 1.0e-3, evaluate_every: 250}
reinforce: {steps: 150, trees: 64, head_rate: 3.0e-3, evaluate_every: 50}
actors: {count: 2}
