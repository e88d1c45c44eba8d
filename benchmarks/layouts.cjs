// Other libraries' layouts, for layouts.py. Reads {sizes, links} and writes {name: {centres, routes}}.
const dagre = require("@dagrejs/dagre");
const ELK = require("elkjs");
const Viz = require("@viz-js/viz");

const { sizes, links } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const pair = ({ x, y }) => [x, y];

function byDagre(rankdir) {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir, nodesep: 22, ranksep: 40 });
  sizes.forEach(([width, height], id) => graph.setNode(`${id}`, { width, height }));
  links.forEach(([from, to]) => graph.setEdge(`${from}`, `${to}`, {}));
  dagre.layout(graph);
  return {
    centres: sizes.map((_, id) => pair(graph.node(`${id}`))),
    routes: links.map(([from, to]) => graph.edge(`${from}`, `${to}`).points.map(pair)),
  };
}

async function byElk(direction) {
  const { children, edges } = await new ELK().layout({
    id: "all",
    layoutOptions: { "elk.algorithm": "layered", "elk.direction": direction, "elk.edgeRouting": "POLYLINE" },
    children: sizes.map(([width, height], id) => ({ id: `${id}`, width, height })),
    edges: links.map(([from, to]) => ({ id: `${from}-${to}`, sources: [`${from}`], targets: [`${to}`] })),
  });
  return {
    centres: children.map(({ x, y, width, height }) => [x + width / 2, y + height / 2]),
    routes: edges.map(({ sections: [own] }) => [own.startPoint, ...(own.bendPoints ?? []), own.endPoint].map(pair)),
  };
}

// A spline is given as its points with two handles between each, and is followed here in thirds.
async function byGraphviz(engine, graphAttributes) {
  const nodes = sizes.map(([width, height], id) => ({ name: `${id}`, attributes: { width: width / 72, height: height / 72 } }));
  const edges = links.map(([from, to], id) => ({ tail: `${from}`, head: `${to}`, attributes: { id, arrowhead: "none" } }));
  const nodeAttributes = { shape: "box", fixedsize: true, label: "" };
  const drawn = (await Viz.instance()).renderJSON({ graphAttributes, nodeAttributes, nodes, edges }, { engine });
  const points = (text) => text.split(" ").map((point) => point.split(",").map(Number));
  const mixes = [[27, 0, 0, 0], [8, 12, 6, 1], [1, 6, 12, 8]];
  const followed = (spline) => spline.map((last, at) => at === spline.length - 1 ? last : [0, 1].map((axis) =>
    mixes[at % 3].reduce((sum, weight, k) => sum + (weight * spline[at - (at % 3) + k][axis]) / 27, 0)));
  return {
    centres: drawn.objects.map(({ pos }) => points(pos)[0]),
    routes: drawn.edges.sort((a, b) => a.id - b.id).map(({ pos }) => followed(points(pos))),
  };
}

(async () => console.log(JSON.stringify({
  "dagre": [byDagre("LR"), byDagre("TB")],
  "ELK layered": [await byElk("RIGHT"), await byElk("DOWN")],
  "Graphviz dot": [await byGraphviz("dot", { rankdir: "LR" }), await byGraphviz("dot", { rankdir: "TB" })],
  "Graphviz neato": [await byGraphviz("neato", { overlap: "vpsc", splines: true, sep: "+20" })],
})))();
