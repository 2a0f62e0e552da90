"""From a name, a file or a user's code to an agent."""
