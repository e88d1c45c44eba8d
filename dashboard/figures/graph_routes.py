"""Links between boxes that are already placed: straight where they can be, and otherwise bent round the boxes."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from dashboard.figures.graph_layout import Link, Point

CLEARANCE = 9
OFFSETS = (0, 30, -30, 65, -65, 110, -110, 170, -170, 250, -250)  # Of a curve's two handles from the straight line.
BENDS = np.array([pair for pair in product(OFFSETS, repeat=2) if abs(pair[0] - pair[1]) <= 110])
SHARES = np.linspace(0, 1, 33)
HANDLES = np.array([3 * (1 - SHARES) ** 2 * SHARES, 3 * (1 - SHARES) * SHARES**2])
SIDEWAYS = BENDS @ HANDLES  # By bend and step along the link.
ALONGSIDE = 11  # Links that come nearer than this are hard to tell apart.

# Costs, against 1 for each pixel of a link that is hidden or outside the frame.
BENT = 0.04  # For each pixel that a handle is moved.
NEAR = 0.3  # For each pixel that runs along another link.


def routed(
    sizes: Mapping[int, Point], centres: Mapping[int, Point], main: Sequence[Link], minor: Sequence[Link], frame: Point
) -> dict[Link, list[Point]]:
    """Each link's points, from border to border. The `main` ones keep clear of each other.

    A `minor` one is seen with the other links of one of its boxes, so it keeps clear of those.
    """
    order = {box: position for position, box in enumerate(sizes)}
    spots = np.array([complex(*centres[box]) for box in sizes])
    halves = np.array([complex(*size) for size in sizes.values()]) / 2
    taken = np.zeros((len(sizes), int(frame[0]) // ALONGSIDE + 1, int(frame[1]) // ALONGSIDE + 1), np.bool_)
    routes: dict[Link, list[Point]] = {}
    for link in [*sorted(main, key=lambda own: abs(spots[order[own[0]]] - spots[order[own[1]]])), *minor]:
        tail, head = order[link[0]], order[link[1]]
        along = spots[head] - spots[tail] or 1
        curves = spots[tail] + along * SHARES + 1j * along / abs(along) * SIDEWAYS
        apart = curves[:, :, None] - spots
        gaps = np.maximum(np.abs(apart.real) - halves.real, np.abs(apart.imag) - halves.imag)
        seen = (gaps[:, :, tail] > 0) & (gaps[:, :, head] > 0)
        hidden = (np.delete(gaps, [tail, head], axis=2) < CLEARANCE).any(axis=2)
        x, y = curves.real.clip(0, frame[0]), curves.imag.clip(0, frame[1])
        cells = (x // ALONGSIDE).astype(int), (y // ALONGSIDE).astype(int)
        rivals = taken if link in main else taken[[tail, head]]
        faults = hidden + 3.0 * (x + 1j * y != curves) + NEAR * rivals[:, cells[0], cells[1]].any(axis=0)
        costs = (faults * seen).sum(axis=1) * abs(along) / len(SHARES) + BENT * np.abs(BENDS).sum(axis=1)
        if link[::-1] in routes:
            costs[np.abs(BENDS).min(axis=1) == 0] = np.inf
        best = int(costs.argmin())
        taken[[[tail], [head]], cells[0][best, seen[best]], cells[1][best, seen[best]]] = True
        route = _leaving(_leaving(curves[best].tolist(), halves[tail])[::-1], halves[head])[::-1]
        routes[link] = [(spot.real, spot.imag) for spot in (route if best else [route[0], route[-1]])]
    return routes


def _leaving(curve: list[complex], half: complex) -> list[complex]:
    """A curve that starts at the centre of a box, from where it crosses the border."""
    steps = [spot - curve[0] for spot in curve]
    outside = (k for k, step in enumerate(steps) if abs(step.real) > half.real or abs(step.imag) > half.imag)
    first = next(outside, len(curve) - 1)
    inner, onward = steps[first - 1], steps[first] - steps[first - 1]
    axes = (half.real, inner.real, onward.real), (half.imag, inner.imag, onward.imag)
    share = min(((np.copysign(size, step) - at) / step for size, at, step in axes if step), default=0)
    return [curve[first - 1] + onward * float(share), *curve[first:]]
