# What `python -m raytaxo.train TAXONOMY` adds to data.taxonomy.
start_from: shipped
data: {wordnet: false}
warm_start: {steps: 400, encoder_rate: 3.0e-4, head_rate: 4.0e-4, evaluate_every: 100}
reinforce: {steps: 30}
