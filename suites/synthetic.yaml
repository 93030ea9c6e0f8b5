description: The synthetic Turing test, on the oracle published with SeqGAN (Yu et al., 2017).
extends: common
data:
  source: oracle
metrics:
  - nll_oracle
  - nll_test
  - nll_test_best
  - nll_sum_best
  - jsd_token
  - frontier_gain
  - discriminator_auc
  - parameters
  - seconds_per_epoch
  - train_seconds
