"""Games for people: tables, their files, levels and wording, and two front ends on top of them.

`kc_agents` is slow to import, so the functions that need it import it, and the first table is drawn
without it.
"""
