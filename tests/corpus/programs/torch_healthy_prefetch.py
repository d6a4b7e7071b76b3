"""A generator and a critic that train in turn, on batches that a second stream uploads ahead. There
is nothing to mend."""

import torch
from trial import Trial

trial = Trial(torch.cuda.synchronize)


def network():
    layers = torch.nn.Linear(2048, 8192), torch.nn.SiLU(), torch.nn.Linear(8192, 2048)
    model = torch.nn.Sequential(*layers).to("cuda", torch.bfloat16)
    return model, torch.optim.Adam(model.parameters(), 1e-5, fused=True)


def upload():
    with torch.cuda.stream(uploading):
        return samples.to("cuda", non_blocking=True)


(generator, for_generator), (critic, for_critic) = network(), network()
samples = torch.ones(16384, 2048, dtype=torch.bfloat16).pin_memory()
uploading, training = torch.cuda.Stream(), torch.cuda.current_stream()
coming = upload()
for _ in trial.steps(range(40)):
    training.wait_stream(uploading)
    real = coming
    real.record_stream(training)
    uploading.wait_stream(training)
    coming = upload()
    critic(real).mean().backward()
    for_critic.step()
    critic(generator(torch.randn_like(real))).mean().backward()
    for_generator.step()
    for_critic.zero_grad(), for_generator.zero_grad()
