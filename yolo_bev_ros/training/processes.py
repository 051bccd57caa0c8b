"""Where training runs: on one device, or on one for each process that torchrun starts."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import Tensor, distributed

from yolo_bev_ros.errors import InputError

LONGEST_WAIT = timedelta(hours=2)
"""The others wait while the first process scores and exports."""


@dataclass(frozen=True)
class Processes:
    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def is_first(self) -> bool:
        """Only the first writes files and speaks."""
        return self.rank == 0

    def average(self, tensors: Sequence[Tensor]) -> None:
        """In place, over all processes, in one exchange."""
        if self.count > 1:
            joined = torch.cat([tensor.flatten() for tensor in tensors])
            distributed.all_reduce(joined)
            for tensor, mean in zip(tensors, (joined / self.count).split([t.numel() for t in tensors]), strict=True):
                tensor.copy_(mean.view(tensor.shape))

    def wait(self) -> None:
        if self.count > 1:
            distributed.barrier()


@contextmanager
def join_processes(device_name: str = "auto") -> Iterator[Processes]:
    if device_name not in ("auto", "cpu", "cuda"):
        raise InputError(f"--device {device_name}: choose auto, cpu or cuda")
    on_gpu = device_name == "cuda" or (device_name == "auto" and torch.cuda.is_available())
    local_rank = int(os.environ.get("LOCAL_RANK", 0))
    if on_gpu:
        if local_rank >= torch.cuda.device_count():
            raise InputError(f"GPU {local_rank} is needed, but this torch sees {torch.cuda.device_count()} GPUs")
        torch.cuda.set_device(local_rank)
    device = torch.device("cuda", local_rank) if on_gpu else torch.device("cpu")
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Processes(device)
        return
    distributed.init_process_group("nccl" if on_gpu else "gloo", timeout=LONGEST_WAIT)
    try:
        yield Processes(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
