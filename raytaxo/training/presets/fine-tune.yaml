# What `python -m raytaxo.train TAXONOMY` adds to data.taxonomy. It is sized for 15 minutes on two
# cores without bfloat16; on faster hardware, raise warm_start.steps.
start_from: shipped
data: {wordnet: false}
warm_start: {steps: 100, encoder_rate: 5.0e-4, head_rate: 5.0e-4}
reinforce: {steps: 10, head_rate: 2.0e-4}
