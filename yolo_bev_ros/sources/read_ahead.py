"""Overlaps the reading of pictures with the work on them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from yolo_bev_ros.records import Frame

PICTURES_AHEAD = 2
MAX_BATCH_ITEMS = 1000

Item = TypeVar("Item")


def read_ahead(
    items: Iterable[Item], is_picture: Callable[[Item], bool] = lambda item: isinstance(item, Frame)
) -> Iterator[Item]:
    """The same items, with the next pictures made on another thread while the caller works on this one."""
    source = iter(items)

    def up_to_next_picture() -> list[Item]:
        batch = []
        for item in source:
            batch.append(item)
            if is_picture(item) or len(batch) == MAX_BATCH_ITEMS:
                break
        return batch

    with ThreadPoolExecutor(1, "read-ahead") as reader:
        batches = deque(reader.submit(up_to_next_picture) for _ in range(PICTURES_AHEAD))
        while batch := batches.popleft().result():
            batches.append(reader.submit(up_to_next_picture))
            yield from batch
