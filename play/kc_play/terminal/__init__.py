"""The terminal front ends: full-screen on Textual, and line by line."""
