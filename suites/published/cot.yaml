# Published figures, as printed. None was measured by this project.
# A row's figures follow the order of `metrics`: "" is no figure, and a final "?" marks one that is unchecked.
name: CoT paper
citation: >-
  Lu et al., CoT: Cooperative Training for Generative Modeling of Discrete Data (ICML 2019), as given in the
  authors' slides
dash_for_pretraining: true
titles:
  mle: MLE
  seqgan: SeqGAN
  rankgan: RankGAN
  maligan: MaliGAN
  scheduled-sampling: Scheduled Sampling
  professor-forcing: Professor Forcing
  leakgan: LeakGAN
  leakgan*: LeakGAN*
  cot: CoT
  cot-strong: CoT-strong
  cot-strong*: CoT-strong*
tables:
  - name: Table 1
    suite: synthetic
    metrics: [nll_oracle, nll_test, nll_test_best, nll_sum_best, seconds_per_epoch]
    rows:
      mle: ["9.08", "8.97", "7.60", "17.10", "16.14"]
      seqgan: ["8.68", "10.10", "", "", "817.64"]
      rankgan: ["8.37", "11.19", "", "", "1270"]
      maligan: ["8.73", "10.07", "", "", "741.31"]
      scheduled-sampling: ["8.89", "8.71", "", "", "32.54"]
      professor-forcing: ["9.43", "8.31", "", "", "487.13"]
      cot: ["8.19", "8.03", "7.54", "16.22", "53.94"]
    notes:
      - >-
        The best sums are printed as 9.43 + 7.67 and 8.19 + 8.03, and a dash there means that the best came
        during MLE pre-training. Our best values are taken at a step chosen on validation data.
      - The times come from the authors' code and hardware, and do not compare with ours.
  - name: Table 2
    suite: wmt_news
    metrics: [bleu2, bleu3, bleu4, bleu5]
    rows:
      mle: ["0.781", "0.482", "0.225", "0.105"]
      seqgan: ["0.731", "0.426", "0.181", "0.096"]
      rankgan: ["0.691", "0.387", "0.178", "0.095?"]
      maligan: ["0.755", "0.456", "0.179", "0.088?"]
      leakgan*: ["0.835", "0.648", "0.437", "0.271?"]
      cot: ["0.785?", "0.489?", "0.261?", "0.152?"]
      cot-strong: ["0.800", "0.501", "0.273", "0.200"]
      cot-strong*: ["0.856", "0.701", "0.510", "0.310"]
    notes:
      - >-
        The numbers of samples and references behind BLEU are unknown. Texygen's default counts 500 references,
        in their original case; ours counts the whole test split, in lower case, and scores higher than that.
      - Its CoT-basic is shown as CoT. Starred rows were sampled conservatively.
  - name: Table 3
    suite: wmt_news
    metrics: [ewmd_test, ewmd_train, nll_test_padded]
    rows:
      mle: ["1.015", "0.947", "2.365"]
      seqgan: ["2.900", "3.118", "3.122"]
      rankgan: ["4.451", "4.829", "3.083"]
      maligan: ["4.891", "4.962", "3.240"]
      leakgan: ["1.803", "1.767", "2.327"]
      cot: ["0.766?", "0.886?", "2.247?"]
      cot-strong: ["0.923?", "0.941?", "2.144?"]
    notes:
      - The definition of its eWMD could not be checked, so those figures are on another scale than ours.
      - Its NLL test is shown as padded, since the authors' code counts padding as tokens. That is an inference.
