"""Agents for Kings in the Corner, loaded by name or by path. Playing imports no torch."""

from kc_agents.coach.advice import Advice, RankedMove, advise
from kc_agents.coach.endings import SolvedEnding, solve_ending
from kc_agents.coach.habits import Habit
from kc_agents.coach.opponents import Basis
from kc_agents.coach.review import MistakeGroup, Review, ReviewedMove, review
from kc_agents.interop.inputs import features
from kc_agents.interop.modules import from_torch
from kc_agents.loading.names import Expert, load
from kc_agents.policy.agent import Prediction
from kc_agents.policy.inputs import Features
from kc_env.core.pickles import forward as _forward

__all__ = [
    "Advice",
    "Basis",
    "Expert",
    "Features",
    "Habit",
    "MistakeGroup",
    "Prediction",
    "RankedMove",
    "Review",
    "ReviewedMove",
    "SolvedEnding",
    "advise",
    "features",
    "from_torch",
    "load",
    "review",
    "solve_ending",
]

# The modules that stored pickles name.
_forward("kc_agents.blend", "kc_agents.policy.blend")
_forward("kc_agents.expert", "kc_agents")
_forward("kc_agents.imported", "kc_agents.loading.code")
_forward("kc_agents.network", "kc_agents.policy.network")
_forward("kc_agents.policy", "kc_agents.policy.agent")
_forward("kc_agents.stock", "kc_agents.loading.models")
