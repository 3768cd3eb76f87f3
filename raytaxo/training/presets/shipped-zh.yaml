# The warm start of the shipped Chinese policy. Its model card has the whole recipe.
name: shipped-zh
policy: {language: zh, encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
warm_start: {steps: 500, trees: 8, encoder_rate: 8.0e-4, head_rate: 1.0e-3, evaluate_every: 250}
reinforce: {steps: 0}
