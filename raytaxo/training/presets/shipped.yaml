# The warm start of the shipped English policy. Its model card has the whole recipe.
name: shipped
policy: {encoder: sentence-transformers/all-mpnet-base-v2}
data: {max_terms: 110}
warm_start: {steps: 800, trees: 16, encoder_rate: 9.0e-4, head_rate: 1.0e-3, evaluate_every: 200}
reinforce: {steps: 0}
