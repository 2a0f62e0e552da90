"""The stepper, under the name that programs know it by."""

from kc_env.batch.stepper import Lineup, Stepper

__all__ = ["Lineup", "Stepper"]
