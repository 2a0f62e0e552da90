from kc_eval.packing import PackedAgents as Parcel
from kc_eval.packing import unpack

__all__ = ["Parcel", "unpack"]
