description: EMNLP 2017 WMT News (Bojar et al., 2017), as prepared for LeakGAN (Guo et al., 2018).
extends: text
data:
  train:
    file: wmt_news/emnlp_news.txt
    url: https://raw.githubusercontent.com/geek-ai/Texygen/3104e22ac75f3cc2070da2bf5e2da6d2bef149ad/data/emnlp_news.txt
    git_blob: 538653e5f946b6f76e2b729c5aaa7507152354a3
  test:
    file: wmt_news/test_emnlp.txt
    url: https://raw.githubusercontent.com/geek-ai/Texygen/3104e22ac75f3cc2070da2bf5e2da6d2bef149ad/data/testdata/test_emnlp.txt
    sha256: 03c646d08f766f4140443db4419b1f0ee292bc0db514208873e9f2e166b95bd2
  tokenizer: whitespace  # the corpus is already tokenised
  min_count: 2
  max_length: 51  # the length that published figures pad to
metrics:
  - bleu2
  - bleu3
  - bleu4
  - bleu5
  - ewmd_test
  - ewmd_train
  - nll_test
  - nll_test_padded
  - frontier_gain
  - discriminator_auc
  - parameters
  - train_seconds
budgets:
  paper:
    settings:
      all: {width: 512}
