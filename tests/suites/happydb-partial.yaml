description: A fifth of HappyDB, for testing. Its scores are not those of the happydb suite.
extends: happydb
data:
  train:
    file: happydb/partial/cleaned_hm.csv
    sha256: 40bb3c8bea596cdafe66aa7b1b43577857875479ffbd9c7165c6c6a4bb8b3cce
