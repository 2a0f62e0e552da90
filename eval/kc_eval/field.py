from kc_eval.blocks import MAX_DEALS

__all__ = ["MAX_DEALS"]
