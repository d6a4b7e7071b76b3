"""PyTorch on the CPU, with a launch on the simulated GPU for each operator that computes. It prints
the operator of each grid. With `ranges`, each operator has an NVTX range, as under emit_nvtx."""

import json
import sys

import gpu
import torch
from torch.utils._python_dispatch import TorchDispatchMode

operators = {}


class Launching(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        if "ranges" in sys.argv:
            gpu.run_steps(f"push=aten::{operator.__name__} pop".encode())
        if not operator.is_view:
            operators[len(operators) + 1] = operator.__name__
            gpu.launch_blocks(len(operators))
        return operator(*args, **(kwargs or {}))


def step(weight):
    hidden = torch.tanh(weight)
    hidden = torch.sigmoid(hidden)
    hidden = hidden[:2]
    loss = hidden.sum()
    loss.backward()


parameter = torch.ones(4, requires_grad=True)
with Launching():
    for _ in range(3):
        step(parameter)
print(json.dumps(operators))
