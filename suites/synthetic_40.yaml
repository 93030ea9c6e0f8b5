description: The synthetic Turing test at length 40, on the oracle of LeakGAN's code (Guo et al., 2018).
extends: synthetic
data:
  source: oracle-40
budgets:
  paper:
    settings:
      all: {width: 64}
      leakgan: {generator_rate: 0.0005}  # its authors' rate at this length
