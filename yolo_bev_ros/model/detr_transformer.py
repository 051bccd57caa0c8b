"""DETR's transformer, which names the things that the backbone sees in a small square picture.

Every decoder layer was trained to answer. On a crop the first does as well as the last, so it alone is kept.
"""

import math
import re

import torch
from torch import Tensor, nn

BACKBONE_CHANNELS, WIDTH, HEADS, ENCODER_LAYERS, QUERIES, COCO_CLASSES = 2048, 256, 8, 6, 100, 92
COCO_PERSON = 1
HUB_NAMES = {
    r"model\.encoder\.layers\.": "encoder.",
    r"model\.decoder\.layers\.0\.": "decoder.",
    r"model\.decoder\.layernorm\.": "norm.",
    r"model\.input_projection\.": "narrow.",
    r"model\.query_position_embeddings\.weight": "queries",
    r"class_labels_classifier\.": "classes.",
    r"bbox_predictor\.layers\.": "box.",
}


class Attention(nn.Module):
    """With the hub's names for its weights. Either side may be one picture's worth, shared by the batch."""

    def __init__(self) -> None:
        super().__init__()
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (nn.Linear(WIDTH, WIDTH) for _ in range(4))

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        query, key, value = (
            each.reshape(-1, int(each.shape[1]), HEADS, WIDTH // HEADS).transpose(1, 2)
            for each in (self.q_proj(query), self.k_proj(key), self.v_proj(value))
        )
        shares = (query @ key.transpose(2, 3) / math.sqrt(WIDTH // HEADS)).softmax(-1)
        return self.out_proj((shares @ value).transpose(1, 2).flatten(2))


class EncoderLayer(nn.Module):
    """Lets the picture's cells see each other."""

    def __init__(self) -> None:
        super().__init__()
        self.self_attn, self.self_attn_layer_norm = Attention(), nn.LayerNorm(WIDTH)
        self.fc1, self.fc2 = nn.Linear(WIDTH, 8 * WIDTH), nn.Linear(8 * WIDTH, WIDTH)
        self.final_layer_norm = nn.LayerNorm(WIDTH)

    def forward(self, state: Tensor, places: Tensor) -> Tensor:
        return self.fed_forward(self.attended(state, places))

    def attended(self, state: Tensor, places: Tensor) -> Tensor:
        return self.self_attn_layer_norm(state + self.self_attn(state + places, state + places, state))

    def fed_forward(self, state: Tensor) -> Tensor:
        return self.final_layer_norm(state + self.fc2(self.fc1(state).relu()))


class DecoderLayer(EncoderLayer):
    """Lets each query look at the picture."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder_attn, self.encoder_attn_layer_norm = Attention(), nn.LayerNorm(WIDTH)

    def ask(self, queries: Tensor, picture: Tensor, places: Tensor) -> Tensor:
        state = self.attended(torch.zeros_like(queries[:, :1]), queries[:, :1])  # the same for every query
        seen = self.encoder_attn(state + queries, picture + places, picture)
        return self.fed_forward(self.encoder_attn_layer_norm(state + seen))


class Transformer(nn.Module):
    """Takes the last stage's features, [batch, cell, channel], and gives each query's chance of a person and its box.

    A box is its middle and its size, as shares of the picture. The queries are independent, so some can be dropped.
    """

    def __init__(self, side_cells: int) -> None:
        super().__init__()
        self.narrow, self.queries = nn.Linear(BACKBONE_CHANNELS, WIDTH), nn.Parameter(torch.zeros(QUERIES, WIDTH))
        self.encoder = nn.ModuleList(EncoderLayer() for _ in range(ENCODER_LAYERS))
        self.decoder, self.norm, self.classes = DecoderLayer(), nn.LayerNorm(WIDTH), nn.Linear(WIDTH, COCO_CLASSES)
        self.box = nn.ModuleList(nn.Linear(WIDTH, outputs) for outputs in (WIDTH, WIDTH, 4))
        self.places = _sine_places(side_cells)

    def forward(self, cells: Tensor) -> tuple[Tensor, Tensor]:
        picture = self.narrow(cells)
        for layer in self.encoder:
            picture = layer(picture, self.places)
        state = self.norm(self.decoder.ask(self.queries[None], picture, self.places))
        boxes = self.box[2](self.box[1](self.box[0](state).relu()).relu()).sigmoid()
        return self.classes(state).softmax(-1)[..., COCO_PERSON], boxes


def transformer_from_hub(weights: dict[str, Tensor], side_cells: int) -> Transformer:
    """With the weights of the hub's model.safetensors. A RuntimeError if they are another model's."""
    state = {
        re.sub(old, new, key): value.squeeze()
        for key, value in weights.items()
        for old, new in HUB_NAMES.items()
        if re.match(old, key)
    }
    transformer = Transformer(side_cells)
    transformer.load_state_dict(state)
    return transformer.eval().requires_grad_(False)


def _sine_places(side_cells: int) -> Tensor:
    """[1, cell, channel]: half of the channels encode the row, and half the column."""
    periods = 10_000 ** (torch.arange(0, WIDTH // 2, 2) / (WIDTH // 2))
    angles = torch.arange(1, side_cells + 1)[:, None] / side_cells * math.tau / periods
    line = torch.stack((angles.sin(), angles.cos()), -1).flatten(1)
    return torch.cat((line.repeat_interleave(side_cells, 0), line.repeat(side_cells, 1)), 1)[None]
