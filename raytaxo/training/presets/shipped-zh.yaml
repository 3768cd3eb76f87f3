# The shipped Chinese policy. It also needs data.lemmas: Chinese Open Wordnet's .tab file.
name: shipped-zh
policy: {language: zh, encoder: google-bert/bert-base-chinese}
data: {max_terms: 100}
warm_start: {steps: 600, trees: 32, encoder_rate: 8.0e-4, head_rate: 1.0e-3, evaluate_every: 200}
reinforce: {steps: 60, trees: 32, head_rate: 3.0e-3, evaluate_every: 60}
actors: {count: 1}
