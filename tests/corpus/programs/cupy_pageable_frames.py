"""Filters frames that arrive in ordinary host memory. The mend keeps them in pinned memory."""

import cupy
import cupyx
import numpy as np
from trial import MENDED, Trial

trial = Trial(lambda: cupy.cuda.Device().synchronize())
frame = (cupyx.empty_pinned if MENDED else np.empty)((4096, 4096), np.float32)
frame[:] = 0.5
resident, brightest = cupy.empty(frame.shape, frame.dtype), cupy.zeros(frame.shape, frame.dtype)
for _ in trial.steps(range(50)):
    resident.set(frame)
    cupy.maximum(brightest, resident, out=brightest)
