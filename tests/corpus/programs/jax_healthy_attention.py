"""Gradient descent on two attention layers in JAX, with nothing to mend."""

import jax
import jax.numpy as jnp
from trial import Trial

trial = Trial(lambda: jax.block_until_ready(weights))


def loss(weights, tokens):
    for weight in weights:
        heads = (tokens @ weight).reshape(32, 512, 3, 16, 128)
        mixed = jax.nn.dot_product_attention(heads[:, :, 0], heads[:, :, 1], heads[:, :, 2])
        tokens = tokens + mixed.reshape(tokens.shape)
    return jnp.square(tokens.astype(jnp.float32)).mean()


@jax.jit
def descend(weights, tokens):
    return jax.tree.map(lambda w, g: w - 1e-3 * g, weights, jax.grad(loss)(weights, tokens))


tokens = jnp.full((32, 512, 2048), 0.1, jnp.bfloat16)
weights = [jnp.full((2048, 6144), 1e-3, jnp.bfloat16) for _ in range(2)]
for _ in trial.steps(range(60)):
    weights = descend(weights, tokens)
