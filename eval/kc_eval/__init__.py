"""Evaluation of agents: matches with intervals, round robins with ratings, and their reports."""

from kc_eval.benchmarking import Benchmark, benchmark
from kc_eval.cluster import ClusterError, connect
from kc_eval.comparing.comparison import Comparison, compare
from kc_eval.endings import Ending, EndingScore, ending_score, solved_endings
from kc_eval.evaluation import evaluate
from kc_eval.exact.answers import Exploitability, Solution, exploitability, solve
from kc_eval.reports.page import html_report
from kc_eval.reports.spreadsheet import csv_report
from kc_eval.results import Entrant, Evaluation, Tournament
from kc_eval.round_robin import tournament
from kc_eval.statistics import Estimate

__all__ = [
    "Benchmark",
    "ClusterError",
    "Comparison",
    "Ending",
    "EndingScore",
    "Entrant",
    "Estimate",
    "Evaluation",
    "Exploitability",
    "Solution",
    "Tournament",
    "benchmark",
    "compare",
    "connect",
    "csv_report",
    "ending_score",
    "evaluate",
    "exploitability",
    "html_report",
    "solve",
    "solved_endings",
    "tournament",
]
