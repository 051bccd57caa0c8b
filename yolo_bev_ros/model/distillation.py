"""A faster YOLO-BEV for windows, in which a few small layers learn to stand in for the two coarsest stages.

Those stages are a third of the arithmetic and half of the layers, yet on a window they pass on only a little context.
"""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from yolo_bev_ros.model.blocks import Conv
from yolo_bev_ros.model.torch_runtime import as_planes
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.records import Image

VARIANTS, EPOCHS, BATCH, PEAK_RATE, WEIGHT_DECAY = 10, 16, 32, 6e-3, 0.02


class Context(nn.Module):
    """From the second stage's features, what the neck would have brought up from the third and fourth."""

    def __init__(self, channels: int):
        super().__init__()
        self.near = Conv(channels, channels, 3, 2)
        self.far = nn.Sequential(Conv(channels, channels // 2, 3), Conv(channels // 2, channels, 3))
        self.whole = nn.Conv2d(channels, channels, 1)
        self.merge = nn.Sequential(Conv(channels, channels), Conv(channels, channels))

    def forward(self, features: Tensor) -> Tensor:
        near = self.near(features)
        far = self.far(near)
        return self.merge(near + far + self.whole(far.mean((2, 3), keepdim=True)))


def distilled(detector: YoloBev, windows: Sequence[Image]) -> YoloBev:
    """The same kind of network, one level less deep, and so without the coarsest head."""
    with torch.random.fork_rng(devices=()):
        torch.manual_seed(0)
        context = _fitted(*_examples(detector, windows))
    slim = copy.deepcopy(detector)
    slim.backbone = nn.ModuleList((*slim.backbone[:2], context))
    slim.lateral = nn.ModuleList((nn.Identity(), *slim.lateral[2:]))
    slim.top_down = slim.top_down[1:]
    slim.shrink, slim.bottom_up, slim.heads = slim.shrink[:-1], slim.bottom_up[:-1], slim.heads[:-1]
    return slim.eval()


@torch.no_grad()
def _examples(detector: YoloBev, windows: Sequence[Image]) -> tuple[Tensor, Tensor]:
    """What goes into the coarse stages and what comes out, in fp16 to spare memory."""
    inputs, outputs = [], []
    for variant in range(VARIANTS):
        for some in torch.randperm(len(windows)).split(BATCH):
            planes = as_planes([windows[index] for index in some])
            second = detector.backbone[1](detector.backbone[0](_varied(planes) if variant else planes))
            third = detector.backbone[2](second)
            from_fourth = functional.interpolate(detector.lateral[0](detector.backbone[3](third)), scale_factor=2.0)
            inputs.append(second.half())
            outputs.append(detector.lateral[1](detector.top_down[0](torch.cat((from_fourth, third), 1))).half())
    return torch.cat(inputs), torch.cat(outputs)


def _varied(planes: Tensor) -> Tensor:
    """Turned, recoloured, darkened, hazed and noisy, so that the stand-in holds in other weather."""

    def between(low: float, high: float, share: float = 1.0, channels: int = 1) -> Tensor:
        return torch.empty(len(planes), channels, 1, 1).uniform_(low, high) * (torch.rand(len(planes), 1, 1, 1) < share)

    planes = planes.rot90(int(torch.randint(4, ())), (2, 3))
    planes = planes.flip(3) if torch.rand(()) < 0.5 else planes
    planes = planes ** between(-0.4, 0.9, share=0.5).exp() * between(0.8, 1.2, channels=3) * between(0.7, 1.2)
    planes = planes.lerp(between(0.6, 0.9), between(0, 0.65, share=0.3))
    planes = planes + torch.randn_like(planes) * between(0, 0.03, share=0.3)
    return planes.clamp(0, 1).contiguous(memory_format=torch.channels_last)


def _fitted(inputs: Tensor, outputs: Tensor) -> Context:
    context, steps = Context(inputs.shape[1]), EPOCHS * len(inputs) // BATCH + 1
    last_norm = context.get_submodule("merge.1.1")
    last_norm.weight.data, last_norm.bias.data = torch.std_mean(outputs.float(), (0, 2, 3))
    optimiser = torch.optim.AdamW(context.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_RATE, steps, pct_start=0.1)
    for batch in torch.randint(len(inputs), (steps, BATCH)):
        optimiser.zero_grad()
        functional.mse_loss(context(inputs[batch].float()), outputs[batch].float()).backward()
        optimiser.step()
        schedule.step()
    return context
