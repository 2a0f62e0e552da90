"""Agents for Kings in the Corner, loaded by name or by path. Playing imports no torch."""

from kc_agents.coach.advice import Advice, RankedMove, advise
from kc_agents.coach.review import Review, ReviewedMove, review
from kc_agents.expert import Expert
from kc_agents.loading import load

__all__ = ["Advice", "Expert", "RankedMove", "Review", "ReviewedMove", "advise", "load", "review"]
