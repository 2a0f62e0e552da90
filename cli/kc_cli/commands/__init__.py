"""One module for each command. They import the heavy packages only once they run."""
