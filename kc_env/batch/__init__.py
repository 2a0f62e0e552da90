"""Many games at once: the stepper, its compiled loops, and the players that it seats."""
