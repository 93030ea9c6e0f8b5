description: 10,000 training sentences of WMT News, for testing. Its scores are not those of the wmt_news suite.
extends: wmt_news
data:
  train:
    file: wmt_news/partial/emnlp_news.txt
    sha256: 2af063fbe15a2317c248ce487c9d0b96158c8920c899e01b0a09ae47def05f04
