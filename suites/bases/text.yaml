# What every suite on text starts from, and the whole suite for `textgan-bench run FILE`.
extends: common
metrics: [nll_test, bleu4, self_bleu4, fluency, novelty, diversity, frontier_gain, parameters, train_seconds]
settings:
  all: {patience: 3}
budgets:
  paper:
    settings:
      all: {width: 200, pretrain_rate: 0.001, dropout: 0.5}
  quick:
    settings:
      all: {width: 32, pretrain_steps: 1000}
