"""A jitted function that meets a new sequence length now and then. The mend pads to one length."""

import jax
import jax.numpy as jnp
from trial import MENDED, Trial

trial = Trial(lambda: total.block_until_ready())


@jax.jit
def score(total, signal):
    spectrum = jnp.abs(jnp.fft.rfft(jnp.tanh(signal)))
    return total + jnp.log1p(spectrum).mean()


lengths = [4096] * 12 + [length for length in (3840, 3584, 3072, 2560) for _ in range(12)]
signals = {length: jnp.ones((16384, length)) for length in set(lengths)}
total = jnp.zeros(())
for length in trial.steps(lengths):
    total = score(total, signals[4096 if MENDED else length])
