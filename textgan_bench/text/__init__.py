"""Reading users' files: formats, tokenisers, vocabularies and downloads. Imports no torch."""
