description: Sentences from a grammar with agreement across nested clauses, where validity is exact.
extends: common
data:
  source: grammar
methods:
  - mle
  - seqgan
  - {method: seqgan, label: seqgan-shuffled, settings: {reward: shuffled}}
  - sentigan
  - maskgan
  - delibmle
  - delibgan-1
  - delibgan-2
  - cot
metrics:
  - validity
  - nll_test
  - jsd
  - frontier_gain
  - discriminator_auc
  - discriminator_auc_pretrained
  - parameters
  - train_seconds
seeds: 3
budgets:
  smoke:
    seeds: 1
  quick:
    minutes: {cpu: 0.7}
    settings:
      all: {pretrain_steps: 1000}  # as on any text
      # A step costs little here, so these get more of them.
      seqgan: {rounds: 100, discriminator_pretraining: 160}
      sentigan: {discriminator_pretraining: 320}
      delibgan-1: &two-pass {discriminator_pretraining: 320, discriminator_width: 64}
      delibgan-2: *two-pass
      cot: {iterations: 1200}
