"""What compiled code stands on, whatever it computes: the JIT, random streams and threads."""
