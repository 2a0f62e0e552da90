"""Games that live in torch's tensors, on the CPU or a GPU. These modules import torch."""
