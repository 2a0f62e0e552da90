"""Results as tables, CSV and HTML. In each, an agent's name stays text."""
