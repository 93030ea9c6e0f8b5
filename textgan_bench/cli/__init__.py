"""The command line: parsing options and printing."""
