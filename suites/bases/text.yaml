# What every suite on text starts from, and the whole suite for `textgan-bench run FILE`.
extends: common
metrics: [nll_test, bleu4, self_bleu4, fluency, novelty, diversity, frontier_gain, discriminator_auc, parameters, train_seconds]
settings:
  all: {patience: 3}
budgets:
  paper:
    settings:
      all: {width: 200, pretrain_rate: 0.001, dropout: 0.5}
      # Their authors' settings for text.
      relgan: {rounds: 2000, beta_max: 100}
      leakgan: {generator_rate: 0.001, stretches: 16, interleaved_share: 0.05}
      # Ours: the usual dropout for a Transformer, and the synthetic test's step count on any corpus.
      transformer: {dropout: 0.1}
      scheduled-sampling: {steps: 46800}
  quick:
    settings:
      all: {width: 32, pretrain_steps: 1000}
      # A step costs more on text than on the synthetic test, and rollouts grow with the length squared.
      sentigan: &penalties {rounds: 100}
      delibgan-1: *penalties
      delibgan-2: *penalties
      cot: {iterations: 400}
