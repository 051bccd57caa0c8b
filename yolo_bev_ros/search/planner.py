"""The route that finds the most in one battery: the best of several drafts, polished."""

import math
from collections.abc import Iterable, Iterator, Sequence

from yolo_bev_ros.search.greedy import greedy_corners
from yolo_bev_ros.search.polish import polished_corners
from yolo_bev_ros.search.route import Route, Targets
from yolo_bev_ros.search.spiral import Shape, Spiral

DRAFT_TARGETS, WELL_AHEAD_RATIO = 2048, 1.1
STRETCHED_SIGMAS = 2.0
"""A cloud whose half length is more than this is also tried with straights."""


def best_route(start: Route, targets: Targets, planned_m: Sequence[complex] = ()) -> Route:
    """Extends a copy of `start`. `planned_m` is what remains of the last route, which is kept if nothing beats it."""
    if not (targets.weights.any() and start.flight.pass_chance):
        return start.copy()
    shape, few = Shape(targets), targets.first(DRAFT_TARGETS)
    spirals = [_spiral_draft(start, spiral, shape) for spiral in _spirals(shape, start)]
    if math.hypot(shape.sigma_m(0.0), shape.half_length_m) < start.flight.sweep_width_m / 4 and not planned_m:
        return spirals[0]  # Someone lost moments ago is under the first lap of any route.
    others = [_completed(start, corners_m, few) for corners_m in ([planned_m, ()] if planned_m else [()])]
    spiral, other = _best(start, spirals, few), _best(start, others, few)
    # Polishing gains more on a spiral, so another draft is worth it only if it starts well ahead.
    is_other_ahead = _found(start, other, few) > WELL_AHEAD_RATIO * _found(start, spiral, few)
    drafts = [draft for draft in (spiral, other)[: 1 + is_other_ahead] if draft.length_m]
    polished = [_completed(start, polished_corners(start, draft, targets), few) for draft in drafts]
    return _best(start, [other, *polished], targets)


def _spirals(shape: Shape, start: Route) -> Iterator[Spiral]:
    sigma_m = shape.sigma_m(0.0)
    yield from (Spiral(0.0, 0.8, 9.0, 0.2), Spiral(0.0, 1.0, 2.2, 0.2))
    if 0.5 < (sigmas := abs(start.corners_m[-1] - shape.centre_m(0.0)) / sigma_m) < 3:
        yield from (Spiral(0.0, 0.9, 2.6, sigmas, hand) for hand in (1, -1))
    if shape.half_length_m > STRETCHED_SIGMAS * sigma_m:
        yield from (Spiral(0.9, 0.9, 2.6, 0.2, 1, end) for end in (1, -1))


def _spiral_draft(start: Route, spiral: Spiral, shape: Shape) -> Route:
    route = start.copy()
    route.follow(spiral.corners(shape, route))
    return route


def _completed(start: Route, corners_m: Iterable[complex], targets: Targets) -> Route:
    """Along those corners, and then greedily for the rest of the battery."""
    route, left = start.copy(), targets.copy()
    route.follow(corners_m, left)
    route.follow(greedy_corners(route, left), left)
    return route


def _best(start: Route, routes: list[Route], targets: Targets) -> Route:
    if len(routes) == 1:
        return routes[0]
    return max(routes, key=lambda route: _found(start, route, targets))


def _found(start: Route, route: Route, targets: Targets) -> float:
    return start.copy().follow(route.corners_m[1:], targets.copy())
