"""One file for each method. A file saved here is listed, runnable and contract-tested."""
