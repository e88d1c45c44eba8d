"""How tangled each layout is, on the boxes and links that a run's graph opens with on a laptop.

    python -m benchmarks.layouts RUN... [--libraries FOLDER]

FOLDER is the `node_modules` of `npm install @dagrejs/dagre elkjs @viz-js/viz`. Without it, only ours are compared.
"""

import argparse
import json
import math
import os
import subprocess
import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import shapely  # type: ignore[import-untyped]

import engine
from dashboard.figures.edge_graphs import learned_graph, network_graph
from dashboard.figures.graph import Graph
from dashboard.figures.graph_arrangement import arrange, opening_display
from dashboard.figures.graph_boxes import TEXT_SIZE
from dashboard.figures.graph_layout import Link, Point, layered
from dashboard.figures.graph_views import LAPTOP, Display

NEAR = 12  # Links this close are hard to tell apart,
LONG = 60  # and make a bundle if they stay so for this long.


class Drawing(NamedTuple):
    sizes: dict[int, Point]
    centres: dict[int, Point]
    routes: dict[Link, list[Point]]


def faults(drawing: Drawing) -> dict[str, float]:
    """Pairs of links that cross or run together, links through boxes, and the size of text once it all fits."""
    boxes = {}
    for index, (x, y) in drawing.centres.items():
        width, height = drawing.sizes[index]
        boxes[index] = shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    lines = {link: shapely.LineString(route) for link, route in drawing.routes.items()}
    ends = shapely.union_all(list(boxes.values())).buffer(2)
    pairs = list(combinations((line - ends for line in lines.values()), 2))
    left, top, right, bottom = shapely.total_bounds([*boxes.values(), *lines.values()])
    return {
        "crossings": sum(one.intersects(other) for one, other in pairs),
        "bundled": sum((one & other.buffer(NEAR)).length > LONG for one, other in pairs),
        "through_boxes": sum(line.intersects(boxes[k]) for link, line in lines.items() for k in boxes if k not in link),
        "text_px": TEXT_SIZE * min(LAPTOP[0] / (right - left), LAPTOP[1] / (bottom - top), 1),
    }


def drawings(graph: Graph, display: Display, libraries: Path | None) -> Iterator[tuple[str, Drawing]]:
    boxes, layout = arrange(graph, display)
    sizes: dict[int, Point] = {index: box.size for index, box in sorted(boxes.items())}
    links = [(graph.ids[edge.parent], graph.ids[edge.child]) for edge in graph.backbone.edges]
    links = [link for link in links if link[0] in sizes and link[1] in sizes]
    yield "spread", Drawing(sizes, layout.centres, {link: layout.routes[link] for link in links})
    yield "layered", Drawing(sizes, *layered(sizes, links, LAPTOP)[:2])
    if libraries:
        order = list(sizes)
        problem = json.dumps({"sizes": list(sizes.values()), "links": [list(map(order.index, link)) for link in links]})
        command = ["node", str(Path(__file__).with_suffix(".cjs"))]
        printed = subprocess.check_output(
            command, input=problem, text=True, env=os.environ | {"NODE_PATH": str(libraries)}
        )
        for name, ways in json.loads(printed).items():
            tried = [
                Drawing(
                    sizes, dict(zip(order, way["centres"], strict=True)), dict(zip(links, way["routes"], strict=True))
                )
                for way in ways
            ]
            yield name, max(tried, key=lambda drawing: faults(drawing)["text_px"])  # Rightward or downward.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--libraries", type=Path)
    arguments = parser.parse_args()
    records = []
    for folder in arguments.runs:
        run = engine.open_run(folder)
        network = run.network()
        for labels, graph in (("names", learned_graph(run, run.scale())), ("bars", network_graph(network, run))):
            started = time.process_time()
            display = opening_display(graph, Display(centre=run.settings.target))
            shown, seconds = len(arrange(graph, display).boxes), time.process_time() - started
            share = math.fsum(edge.weight for edge in graph.backbone.edges) / sum(edge.weight for edge in graph.edges)
            print(
                f"{folder.name}, {labels}: {shown} of {len(graph.nodes)} variables, placed in {seconds:.2f} s; "
                f"{len(graph.backbone.edges)} of {len(graph.edges)} links have {share:.0%} of the {graph.width_means}"
            )
            for layout, drawing in drawings(graph, display, arguments.libraries):
                records.append({"layout": layout, "run": folder.name, "labels": labels, **faults(drawing)})
    table = pd.DataFrame(records)
    print(table.pivot_table("crossings", "layout", ["run", "labels"], "sum").to_string())
    sums = dict.fromkeys(["crossings", "bundled", "through_boxes"], "sum")
    print(table.groupby("layout").agg({**sums, "text_px": ["min", "median"]}).round(1).to_string())


if __name__ == "__main__":
    main()
