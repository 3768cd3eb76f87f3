# The shipped Chinese policy. It also needs data.lemmas: Chinese Open Wordnet's .tab file.
name: shipped-zh
policy: {language: zh, encoder: google-bert/bert-base-chinese}
data: {max_terms: 60}
warm_start: {steps: 320, trees: 8, encoder_rate: 6.0e-4, head_rate: 1.0e-3, evaluate_every: 160}
reinforce: {steps: 0}
