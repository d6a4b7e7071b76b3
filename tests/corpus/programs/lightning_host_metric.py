"""A classifier under Lightning, with validation, that ranks its scores in Python at each step. The
mend ranks them on the GPU."""

import lightning
import torch
from trial import MENDED, Trial

trial = Trial(torch.cuda.synchronize)


def median_rank(scores):
    if MENDED:
        return scores.argsort(1)[:, 0].float().median()
    firsts = [sorted(range(len(row)), key=row.__getitem__)[0] for row in scores.tolist()]
    return float(sorted(firsts)[len(firsts) // 2])


class Classifier(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        layers = [each for _ in range(4) for each in (torch.nn.Linear(4096, 4096), torch.nn.ReLU())]
        self.layers = torch.nn.Sequential(*layers, torch.nn.Linear(4096, 512))
        self.register_buffer("features", torch.randn(8192, 4096))

    def training_step(self, batch, index):
        trial.begin_step()
        scores = self.layers(self.features)
        self.rank = median_rank(scores[:384].detach())
        return scores.logsumexp(1).mean()

    def validation_step(self, batch, index):
        self.error = self.layers(self.features).square().mean()

    def on_train_end(self):
        trial.finish()

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters(), 1e-5, fused=True)


trainer = lightning.Trainer(max_epochs=2, precision="bf16-true", barebones=True)
with torch.device("cuda"):
    classifier = Classifier()
trainer.fit(classifier, range(20), range(6))
