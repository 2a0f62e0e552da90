"""A person's game against agents: tables, sessions, saves, levels and wording. It has no UI.

`kc_agents` is slow to import, so the functions that need it import it, and the first table is drawn
without it.
"""
