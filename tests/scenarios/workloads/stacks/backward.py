"""PyTorch on the CPU, with a launch on the simulated GPU for each operator that computes. It prints
the operator of each grid."""

import json

import gpu
import torch
from torch.utils._python_dispatch import TorchDispatchMode

operators = {}


class Launching(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        if not operator.is_view:
            operators[len(operators) + 1] = operator.__name__
            gpu.launch_blocks(len(operators))
        return operator(*args, **(kwargs or {}))


def step(weight):
    hidden = torch.tanh(weight)
    hidden = torch.sigmoid(hidden)
    loss = hidden[:2].sum()
    loss.backward()


parameter = torch.ones(4, requires_grad=True)
with Launching():
    for _ in range(3):
        step(parameter)
print(json.dumps(operators))
