"""ResNet-18 whose images are made in the training loop's own thread. The mend adds workers."""

import numpy as np
import timm
import torch
from trial import MENDED, Trial


class Images(torch.utils.data.Dataset):
    def __len__(self):
        return 64 * 36

    def __getitem__(self, index):
        noise = np.random.default_rng(index).standard_normal((3, 128, 128), dtype=np.float32)
        return torch.from_numpy(np.tanh(noise)), index % 1000


trial = Trial(torch.cuda.synchronize)
torch.set_num_threads(1)
loader = torch.utils.data.DataLoader(Images(), 64, num_workers=8 * MENDED, pin_memory=True)
model = timm.create_model("resnet18").to("cuda", memory_format=torch.channels_last)
optimizer = torch.optim.SGD(model.parameters(), 0.01, fused=True)
for images, labels in trial.steps(loader):
    with torch.autocast("cuda", torch.bfloat16):
        logits = model(images.cuda(non_blocking=True))
        loss = torch.nn.functional.cross_entropy(logits, labels.cuda(non_blocking=True))
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
