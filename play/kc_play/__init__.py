"""A person's game against agents: tables, sessions, saves, levels and wording. It has no UI."""
