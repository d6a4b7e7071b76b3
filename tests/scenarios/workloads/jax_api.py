"""The same as torch_api.py, for a step of JAX's. torch.profiler sees its kernels too."""

import json
import sys

import gpuprofile
import jax
import jax.numpy as jnp

STEPS = 5


def loss(weights, batch):
    for layer in weights:
        batch = jnp.tanh(batch @ layer)
    return jnp.mean(batch**2)


@jax.jit
def step(weights, batch):
    gradients = jax.grad(loss)(weights, batch)
    return [layer - 0.01 * gradient for layer, gradient in zip(weights, gradients, strict=True)]


weights = [jnp.eye(256) for _ in range(3)]
batch = jnp.ones((256, 256))


def train():
    for _ in range(STEPS):
        with gpuprofile.range("step"):
            jax.block_until_ready(step(weights, batch))


def ours():
    with gpuprofile.profile() as run:
        train()
    print(run, file=sys.stderr)
    return sum(kernel["count"] - kernel["untimed"] for kernel in run.kernels)


def theirs():
    from torch.profiler import DeviceType, ProfilerActivity, profile

    with profile(activities=[ProfilerActivity.CUDA]) as profiler:
        train()
    on_gpu = (event for event in profiler.events() if event.device_type == DeviceType.CUDA)
    return sum(not event.name.startswith(("Memcpy", "Memset")) for event in on_gpu)


train()
if sys.argv[1:] == ["whole"]:
    with gpuprofile.range("measured"):
        train()
    print("null")
else:
    print(json.dumps({"train": [ours(), ours()], "their_train": [theirs()]}))
