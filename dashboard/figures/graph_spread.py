"""The spread layout: boxes anywhere in a frame, so placed that straight links are short and cross little.

Layers waste room, and send long links round the boxes in bundles. Here the best of several layouts by stress is the
start. Then one box at a time tries many places, and takes one that costs little, as in simulated annealing.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dashboard.figures.graph_layout import Link, Point

Floats = NDArray[np.float32]
Spots = NDArray[np.complex64]  # x + iy. A box's half width and half height are held in the same way.

# In pixels.
BOX_GAP = 22
LEAST_LINK = 44  # Room for a sign and an arrowhead.
LINKED_GAP = 60
ELBOW_ROOM = 90
LINK_GAP = 13  # Between a box and a link that passes it.

# Costs.
CROSSING = 2.0
OVERLAP = 0.12  # For each pixel.
SHORT_LINK = 0.045  # For each pixel.
THROUGH_BOX = 2.2
LENGTH = 0.45 / 300**2  # For each squared pixel.
CROWDING = 0.1
BACKWARD = 0.12  # For a link that points to the left.

MOST_STRETCH = 1.3
SEED = 0
STARTS = 20
STRESS_STEPS = 40
SWEEPS = 22
TRIES = 56
HEAT = (0.3, 0.01)  # In the first sweep and the last.


class Problem(NamedTuple):
    halves: Spots
    parents: NDArray[np.intp]
    children: NDArray[np.intp]
    together: Floats  # By pair of links: the share of the drawings that have both.
    frame: complex


@lru_cache(maxsize=64)
def spread(sizes: tuple[Point, ...], drawings: tuple[tuple[Link, ...], ...], frame: Point) -> tuple[Point, ...]:
    """The centres of boxes of these (width, height), to serve each of several `drawings` of links between them.

    The result is always the same. Boxes overlap if there is no room for them: see `overlapping`.
    """
    links = sorted({link for drawing in drawings for link in drawing})
    present = np.array([[link in drawing for link in links] for drawing in drawings], np.float32)
    parents, children = np.array(links, np.intp).reshape(-1, 2).T
    problem = Problem(_spots(sizes) / 2, parents, children, present.T @ present / len(drawings), complex(*frame))
    chance = np.random.default_rng(SEED)
    centres = _filling(problem, _anneal(problem, _start(problem, chance), chance))
    return tuple((round(spot.real), round(spot.imag)) for spot in centres.tolist())


def overlapping(sizes: Sequence[Point], centres: Sequence[Point]) -> bool:
    """Whether any two boxes have less than half their usual gap."""
    halves, spots = _spots(sizes) / 2, _spots(centres)
    gaps = _gap(spots[:, None] - spots, halves[:, None] + halves)
    return bool(np.triu(gaps < BOX_GAP / 2, 1).any())


def _spots(points: Sequence[Point]) -> Spots:
    return np.array([complex(*point) for point in points], np.complex64)


def _start(problem: Problem, chance: np.random.Generator) -> Spots:
    """Distances follow those along the links. Each such layout is turned many ways, and evened out over the frame."""
    count = len(problem.halves)
    steps = np.full((count, count), float(count))
    steps[problem.parents, problem.children] = steps[problem.children, problem.parents] = 1
    np.fill_diagonal(steps, 0)
    for via in range(count):
        steps = np.minimum(steps, steps[:, via, None] + steps[via])
    steps = np.minimum(steps, steps[steps < count].max() + 1)  # Pieces that no link joins stay near.
    weights = np.divide(1, steps**2, out=np.zeros_like(steps), where=steps > 0)
    spots = chance.normal(size=(STARTS, count)) + 1j * chance.normal(size=(STARTS, count))
    for _step in range(STRESS_STEPS):
        apart = spots[:, :, None] - spots[:, None, :]
        wished = spots[:, None, :] + steps * apart / np.maximum(np.abs(apart), 1e-6)
        spots = (weights * wished).sum(axis=2) / np.maximum(weights.sum(axis=1), 1e-6)
    turned = (spots[:, None, :] * np.exp(2j * np.pi * np.arange(8) / 8)[:, None]).reshape(-1, count)
    starts = _within(problem, _evened(turned.real), _evened(turned.imag), problem.halves)
    tails, heads = starts[:, problem.parents], starts[:, problem.children]
    crossed = _cross(tails[:, :, None], heads[:, :, None], tails[:, None, :], heads[:, None, :])
    gaps = _gap(starts[:, :, None] - starts[:, None, :], problem.halves[:, None] + problem.halves)
    costs = (
        CROSSING * (crossed * problem.together).sum(axis=(1, 2)) / 2
        + _course(heads - tails) @ problem.together.diagonal()
    )
    costs += OVERLAP / 12 * np.maximum(BOX_GAP - gaps, 0).sum(axis=(1, 2))
    return np.array(starts[costs.argmin()], np.complex64)


def _evened(values: NDArray[np.float64]) -> Floats:
    """From 0 to 1 along the last axis, halfway between the values as they are and their ranks."""
    ranks = values.argsort(axis=-1).argsort(axis=-1) / max(values.shape[-1] - 1, 1)
    scaled = (values - values.min(axis=-1, keepdims=True)) / np.maximum(np.ptp(values, axis=-1, keepdims=True), 1e-6)
    return np.asarray((ranks + scaled) / 2, np.float32)


def _within(problem: Problem, across: Floats, down: Floats, half: Spots) -> Spots:
    """The centres of boxes at these shares of the way through the frame."""
    free = problem.frame - 2 * half
    return np.asarray(half + across * free.real + 1j * down * free.imag, np.complex64)


def _anneal(problem: Problem, centres: Spots, chance: np.random.Generator) -> Spots:
    """Overlaps cost little at first, so that boxes can pass each other."""
    for progress, box in product(np.linspace(0, 1, SWEEPS).tolist(), range(len(centres))):
        half = problem.halves[box]
        reach = np.geomspace(6, 500 - 350 * progress, TRIES) * np.exp(2j * np.pi * chance.random(TRIES))
        tried = centres[box] + np.append(0, reach)
        last = problem.frame - half
        tried = (tried.real.clip(half.real, last.real) + 1j * tried.imag.clip(half.imag, last.imag)).astype(
            np.complex64
        )
        costs = _costs(problem, centres, box, tried, firmness=0.1 + 2 * progress**2)
        heat = HEAT[0] * (HEAT[1] / HEAT[0]) ** progress
        centres[box] = tried[(costs - heat * chance.gumbel(size=len(tried))).argmin()]
    return centres


def _filling(problem: Problem, centres: Spots) -> Spots:
    """Moved apart to use the room that is left. That opens every gap, and makes no crossing."""
    axes = []
    for spots, halves, room in zip(
        (centres.real, centres.imag),
        (problem.halves.real, problem.halves.imag),
        (problem.frame.real, problem.frame.imag),
        strict=True,
    ):
        apart = spots[:, None] - spots
        stretch = ((room - halves[:, None] - halves)[apart > 0] / apart[apart > 0]).min(initial=MOST_STRETCH)
        stretched = spots * stretch
        axes.append(stretched + (room - (stretched - halves).min() - (stretched + halves).max()) / 2)
    return np.asarray(axes[0] + 1j * axes[1], np.complex64)


def _costs(problem: Problem, centres: Spots, box: int, tried: Spots, firmness: float) -> Floats:
    """All that depends on where this box is, for each place that it tries."""
    halves, parents, children, together = problem[:4]
    leaving = parents == box
    own = leaving | (children == box)
    ends = np.where(leaving, children, parents)[own]
    shares, others = together.diagonal(), np.arange(len(centres)) != box
    gaps = _gap(tried[:, None] - centres, halves[box] + halves)
    crowding = CROWDING * np.maximum(1 - gaps / ELBOW_ROOM, 0) ** 2
    least = np.where(np.isin(np.arange(len(centres)), ends), np.float32(LEAST_LINK), np.float32(BOX_GAP))
    costs = (firmness * OVERLAP * np.maximum(least - gaps, 0) + crowding) @ others
    toward = (centres[ends] - tried[:, None]) * np.where(leaving[own], np.float32(1), np.float32(-1))
    costs += _course(toward) @ shares[own] + SHORT_LINK * np.maximum(LINKED_GAP - gaps[:, ends], 0).sum(axis=1)

    tails, heads = centres[parents[~own]], centres[children[~own]]
    costs += _through(tails, heads, tried[:, None], halves[box]) @ np.sqrt(shares[~own])
    here, there = tried[:, None, None], centres[ends, None]
    passed = others & (np.arange(len(centres)) != ends[:, None])
    costs += (_through(here, there, centres, halves) * passed).sum(axis=2) @ np.sqrt(shares[own])
    costs += CROSSING * (_cross(here, there, tails, heads) * together[own][:, ~own]).sum(axis=(1, 2))
    return np.asarray(costs)


def _gap(apart: Spots, reach: Spots) -> Floats:
    """Between two boxes, given the step between their centres and the sum of their halves. Negative if they overlap."""
    return np.asarray(np.maximum(np.abs(apart.real) - reach.real, np.abs(apart.imag) - reach.imag))


def _course(steps: Spots) -> Floats:
    """The cost of links by their length and direction. Boxes and frames are wide, so width counts for less."""
    return np.asarray(LENGTH * (steps.real**2 / 2 + steps.imag**2) + BACKWARD * (0.5 - steps.real / 160).clip(0, 1))


def _side(tails: Spots, heads: Spots, spots: Spots) -> Floats:
    """How far the spots are to one side of a line, times its length."""
    along, across = heads - tails, spots - tails
    return np.asarray(along.real * across.imag - along.imag * across.real)


def _cross(tails: Spots, heads: Spots, other_tails: Spots, other_heads: Spots) -> NDArray[np.bool_]:
    """Links that share an end do not cross."""
    parted = _side(tails, heads, other_tails) * _side(tails, heads, other_heads) < 0
    return parted & (_side(other_tails, other_heads, tails) * _side(other_tails, other_heads, heads) < 0)


def _through(tails: Spots, heads: Spots, centres: Spots, halves: Spots) -> Floats:
    """The cost of links that graze boxes or run through them."""
    along = heads - tails
    wide, high = np.abs(along.real), np.abs(along.imag)
    clear = (np.abs(_side(tails, heads, centres)) - halves.real * high - halves.imag * wide) / (np.abs(along) + 1)
    beyond = _gap((tails + heads) / 2 - centres, halves + (wide + 1j * high) / 2)
    depth = LINK_GAP - np.maximum(clear, beyond)
    return np.asarray(THROUGH_BOX * ((depth / (2 * LINK_GAP)).clip(0, 1) + depth.clip(0) / 200))
