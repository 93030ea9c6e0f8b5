description: The single-sentence moments of HappyDB (Asai et al., 2018).
extends: text
data:
  train:
    file: happydb/cleaned_hm.csv
    url: https://raw.githubusercontent.com/megagonlabs/HappyDB/b9e529e1e639db96871b6fa3250bf8664ba1ff85/happydb/data/cleaned_hm.csv
    git_blob: a11a38aad064f5b23ca29396674d246190e4db90
  column: cleaned_hm
  where: {num_sentence: 1}
  tokenizer: nltk
  min_count: 2
  max_length: 51
metrics: [nll_test, fluency, novelty, diversity, frontier_gain, discriminator_auc, parameters, train_seconds]
