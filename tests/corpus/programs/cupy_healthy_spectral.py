"""A spectral solver for the heat equation, with nothing to mend."""

import cupy
from trial import Trial

trial = Trial(lambda: cupy.cuda.Device().synchronize())
field = cupy.random.random((8192, 8192), dtype=cupy.float32).astype(cupy.complex64)
waves = cupy.fft.fftfreq(8192).astype(cupy.float32) ** 2
decay = cupy.exp(-(waves[:, None] + waves))
for _ in trial.steps(range(80)):
    field = cupy.fft.ifft2(cupy.fft.fft2(field) * decay)
print("mean", field.real.mean().get())
