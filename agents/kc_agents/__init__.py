"""Agents for Kings in the Corner, loaded by name or by path. Playing imports no torch."""

from kc_agents.loading import load

__all__ = ["load"]
