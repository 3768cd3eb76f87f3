# What `python -m raytaxo.train TAXONOMY` adds to data.taxonomy. It is sized for 15 minutes on two
# cores without bfloat16; on faster hardware, raise warm_start.steps.
start_from: shipped
# Most people fine-tune in order to extend their taxonomy.
data: {wordnet: false, max_terms: 40, hints: {starting_tree: 0.4}}
warm_start: {steps: 100, encoder_rate: 5.0e-4, head_rate: 5.0e-4}
reinforce: {steps: 0}
