# A few updates of each phase, to check an installation or a cluster.
name: smoke
registered_name: raytaxo-smoke
warm_start: {steps: 4, trees: 4}
reinforce: {steps: 2, trees: 2}
actors: {count: 1}
tracking: {pictures: 1}
