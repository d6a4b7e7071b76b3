"""What each program of the corpus shares: its mend as a flag, and the timing of its loop."""

import json
import sys
import time

MENDED = "--mended" in sys.argv


class Trial:
    """`wait` waits for the GPU. The first `warm_up` steps are not timed."""

    def __init__(self, wait, warm_up=3):
        self.wait, self.warm_up, self.begun = wait, warm_up, 0
        # The recorder starts all programs at once, and then lets one at a time use the GPU.
        if "--turns" in sys.argv:
            if "torch" in sys.modules:
                import torch._dynamo  # noqa: F401 (optimizers would import it during the turn)
            print("ready", flush=True)
            sys.stdin.readline()

    def begin_step(self):
        if self.begun == self.warm_up:
            self.wait()
            self.began = time.perf_counter()
        self.begun += 1

    def finish(self):
        self.wait()
        step_ns = (time.perf_counter() - self.began) * 1e9 / (self.begun - self.warm_up)
        print(json.dumps({"steps": self.begun, "step_ns": round(step_ns)}))

    def steps(self, items):
        for item in items:
            self.begin_step()
            yield item
        self.finish()
