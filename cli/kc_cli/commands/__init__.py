"""The commands. They import the heavy packages only once they run."""
