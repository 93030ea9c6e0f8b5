description: COCO image captions (Lin et al., 2014), as split for Texygen (Zhu et al., 2018).
extends: text
data:
  train:
    file: coco/image_coco.txt
    url: https://raw.githubusercontent.com/geek-ai/Texygen/3104e22ac75f3cc2070da2bf5e2da6d2bef149ad/data/image_coco.txt
    sha256: 2c0fd1f0f43aac6a9dc3926a535516ccf395de535e15ac1fd17cd569420736f5
  test:
    file: coco/test_coco.txt
    url: https://raw.githubusercontent.com/geek-ai/Texygen/3104e22ac75f3cc2070da2bf5e2da6d2bef149ad/data/testdata/test_coco.txt
    sha256: 72e25c9fb4d2cd43182ac602c92f6ffc377762147f9709572943b0b09174bcae
  tokenizer: nltk
  min_count: 2
  max_length: 38  # the longest training caption and its end
metrics:
  - bleu2
  - bleu3
  - bleu4
  - bleu5
  - self_bleu2
  - self_bleu3
  - self_bleu4
  - self_bleu5
  - nll_test
  - frontier_gain
  - discriminator_auc
  - parameters
  - train_seconds
