"""A vision transformer that serves batches from a CUDA graph, with nothing to mend."""

import timm
import torch
from trial import Trial

trial = Trial(torch.cuda.synchronize)
torch.set_grad_enabled(False)
with torch.device("cuda"):
    model = timm.create_model("vit_large_patch16_224", depth=4).half().eval()
    images = torch.randn(128, 3, 224, 224).half()
model(images)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    classes = model(images).argmax(1)
for _ in trial.steps(range(50)):
    images.normal_()
    graph.replay()
