"""A recurrent network that JAX unrolls with a scan, with nothing to mend."""

import jax
import jax.numpy as jnp
from trial import Trial

trial = Trial(lambda: state.block_until_ready())


@jax.jit
def read(state, weight, inputs):
    def cell(hidden, token):
        return jnp.tanh(hidden @ weight + token), None

    return jax.lax.scan(cell, state, inputs)[0]


state = jnp.zeros((8192, 4096), jnp.bfloat16)
weight, inputs = jnp.eye(4096, dtype=jnp.bfloat16), jnp.ones((12, 4096), jnp.bfloat16)
for _ in trial.steps(range(40)):
    state = read(state, weight, inputs)
