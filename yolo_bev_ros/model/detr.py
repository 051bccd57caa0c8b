"""DETR (Carion et al. 2020), as published at facebook/detr-resnet-50 under Apache-2.0, for small square pictures.

The verifier starts from its backbone, and is taught by the whole of it.
"""

import math
import re

import torch
from torch import Tensor, nn
from torch.nn import functional

from yolo_bev_ros.detection.verifier.crops import BOX_PX, CROP_PX

HUB_NAME = "facebook/detr-resnet-50"
WIDTH, HEADS, QUERIES, ENCODER_LAYERS = 256, 8, 100, 6
DECODER_LAYERS = 2
"""Of six. Each was trained to give the answer, and the later ones add little on a crop."""
SIDE_PX, STRIDE_PX = 160, 32
MEAN_RGB, STD_RGB = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
COCO_CLASSES, COCO_PERSON = 92, 1
STAGES = ((64, 64, 3, 1), (256, 128, 4, 2), (512, 256, 6, 2), (1024, 512, 3, 2))
"""Channels in, inner channels, blocks and stride."""


class Bottleneck(nn.Module):
    """ResNet-50's block, with its normalisation folded into the convolutions."""

    def __init__(self, channels_in: int, inner: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(channels_in, inner, 1), nn.Conv2d(inner, inner, 3, stride, 1)
        self.conv3 = nn.Conv2d(inner, 4 * inner, 1)
        self.skip = nn.Conv2d(channels_in, 4 * inner, 1, stride) if channels_in != 4 * inner else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        return (self.conv3(self.conv2(self.conv1(features).relu_()).relu_()) + self.skip(features)).relu_()


class Backbone(nn.Module):
    """The first stages of ResNet-50. Takes RGB in 0..1, [batch, 3, row, column]."""

    def __init__(self, stage_count: int = len(STAGES)) -> None:
        super().__init__()
        self.conv1, self.stages = nn.Conv2d(3, 64, 7, 2, 3), nn.Sequential()
        for channels_in, inner, blocks, stride in STAGES[:stage_count]:
            rest = (Bottleneck(4 * inner, inner, 1) for _ in range(blocks - 1))
            self.stages.append(nn.Sequential(Bottleneck(channels_in, inner, stride), *rest))

    def forward(self, images: Tensor) -> Tensor:
        return self.stages(functional.max_pool2d(self.conv1(images).relu_(), 3, 2, 1))


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (nn.Linear(WIDTH, WIDTH) for _ in range(4))

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        projected = self.q_proj(query), self.k_proj(key), self.v_proj(value)
        query, key, value = (each.unflatten(-1, (HEADS, -1)).transpose(1, 2) for each in projected)
        return self.out_proj(functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2))


class _Layer(nn.Module):
    def __init__(self, reads_picture: bool) -> None:
        super().__init__()
        self.self_attn, self.self_attn_layer_norm = _Attention(), nn.LayerNorm(WIDTH)
        if reads_picture:
            self.encoder_attn, self.encoder_attn_layer_norm = _Attention(), nn.LayerNorm(WIDTH)
        self.fc1, self.fc2, self.final_layer_norm = nn.Linear(WIDTH, 2048), nn.Linear(2048, WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, state: Tensor, places: Tensor, picture: tuple[Tensor, Tensor] | None = None) -> Tensor:
        state = self.self_attn_layer_norm(state + self.self_attn(state + places, state + places, state))
        if picture:
            state = self.encoder_attn_layer_norm(state + self.encoder_attn(state + places, *picture))
        return self.final_layer_norm(state + self.fc2(self.fc1(state).relu()))


class Detr(nn.Module):
    """For each of the verifier's crops, DETR's chance that a person fills the middle."""

    places: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.backbone, self.narrow = Backbone(), nn.Conv2d(2048, WIDTH, 1)
        self.queries = nn.Parameter(torch.zeros(QUERIES, WIDTH))
        self.encoder = nn.ModuleList(_Layer(False) for _ in range(ENCODER_LAYERS))
        self.decoder = nn.ModuleList(_Layer(True) for _ in range(DECODER_LAYERS))
        self.norm, self.classes = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, COCO_CLASSES)
        self.box = nn.ModuleList(nn.Linear(WIDTH, channels) for channels in (WIDTH, WIDTH, 4))
        self.register_buffer("places", _sine_places(SIDE_PX // STRIDE_PX), persistent=False)

    def forward(self, crops: Tensor) -> Tensor:
        enlarged = functional.interpolate(crops, SIDE_PX, mode="bilinear")
        picture = self.narrow(self.backbone(enlarged)).flatten(2).transpose(1, 2)
        for layer in self.encoder:
            picture = layer(picture, self.places)
        state = picture.new_zeros(len(crops), QUERIES, WIDTH)
        for layer in self.decoder:
            state = layer(state, self.queries, (picture + self.places, picture))
        state, share = self.norm(state), BOX_PX / CROP_PX
        boxes = self.box[2](self.box[1](self.box[0](state).relu()).relu()).sigmoid()
        fits = ((boxes[..., :2] - 0.5).abs().amax(-1) < share / 2) & (boxes[..., 2:].amax(-1) < 2.2 * share)
        return (self.classes(state).float().softmax(-1)[..., COCO_PERSON] * fits).amax(1)


def _sine_places(cells: int) -> Tensor:
    wavelengths = 10000 ** (torch.arange(0, WIDTH // 2, 2) / (WIDTH // 2))
    angles = (torch.arange(1, cells + 1) / cells * math.tau)[:, None] / wavelengths
    line = torch.stack((angles.sin(), angles.cos()), -1).flatten(1)
    return torch.cat((line[:, None].expand(-1, cells, -1), line[None].expand(cells, -1, -1)), -1).flatten(0, 1)


HUB_BACKBONE = "model.backbone.conv_encoder.model."
HUB_NAMES = {
    r"model\.(en|de)coder\.layers\.": r"\1coder.",
    r"model\.decoder\.layernorm": "norm",
    r"model\.input_projection": "narrow",
    r"model\.query_position_embeddings\.weight": "queries",
    "class_labels_classifier": "classes",
    r"bbox_predictor\.layers": "box",
}


def from_hub(weights: dict[str, Tensor]) -> Detr:
    """The network with the weights of the hub's model.safetensors. A KeyError if they are another model's."""
    state = {}
    for key, value in weights.items():
        if not key.startswith(HUB_BACKBONE):
            state |= {re.sub(old, new, key): value for old, new in HUB_NAMES.items() if re.match(old, key)}
        elif value.ndim == 4:
            norm = re.sub(r"conv(\d)\.weight$", r"bn\1.", key).replace("downsample.0.weight", "downsample.1.")
            gain = weights[f"{norm}weight"] / (weights[f"{norm}running_var"] + 1e-5).sqrt()
            name = key.removeprefix(HUB_BACKBONE).removesuffix("weight").replace("downsample.0", "skip")
            name = "backbone." + re.sub(r"layer(\d)", lambda match: f"stages.{int(match[1]) - 1}", name)
            state[f"{name}weight"] = value * gain[:, None, None, None]
            state[f"{name}bias"] = weights[f"{norm}bias"] - weights[f"{norm}running_mean"] * gain
    mean, std = (torch.tensor(each)[:, None, None] for each in (MEAN_RGB, STD_RGB))
    state["backbone.conv1.weight"] /= std
    state["backbone.conv1.bias"] -= (state["backbone.conv1.weight"] * mean).sum((1, 2, 3))
    detr = Detr()
    detr.load_state_dict({name: state[name] for name in detr.state_dict()})
    return detr.eval().requires_grad_(False)
