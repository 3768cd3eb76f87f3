# Two short trials on one warm start, to check an installation or a cluster.
preset: smoke
share_warm_start: true
grid:
  reinforce.head_rate: [1.0e-4, 1.0e-3]
