"""Evaluation of agents: matches with intervals, round robins with ratings, and their reports."""

from kc_eval.evaluation import Evaluation, evaluate
from kc_eval.field import Entrant
from kc_eval.statistics import Estimate

__all__ = ["Entrant", "Estimate", "Evaluation", "evaluate"]
