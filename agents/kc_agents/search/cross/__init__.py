"""Search in the cross game: imagined deals, and the exact two-player ending."""
