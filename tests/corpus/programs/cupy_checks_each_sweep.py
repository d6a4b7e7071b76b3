"""Jacobi sweeps that read their residual back each time. The mend reads it every 50 sweeps."""

import cupy
from trial import MENDED, Trial

trial = Trial(lambda: cupy.cuda.Device().synchronize())
blend = cupy.ElementwiseKernel("T a, T b, T c, T d", "T e", "e = (a + b + c + d) / 4", "blend")
grids = [cupy.random.random((3072, 3072), dtype=cupy.float32) for _ in range(2)]
views = [(g[2:, 1:-1], g[:-2, 1:-1], g[1:-1, 2:], g[1:-1, :-2], g[1:-1, 1:-1]) for g in grids]
for sweep in trial.steps(range(600)):
    old, new = views[sweep % 2], views[1 - sweep % 2]
    blend(*old[:4], new[4])
    residual = grids[0][1, 1] - grids[1][1, 1]
    if (not MENDED or sweep % 50 == 0) and abs(float(residual)) > 10:
        break
