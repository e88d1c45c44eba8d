// What stands out: the links of the variable that is pointed at or selected, or else the findings' paths to the target.

const keyOf = (from, to) => `${from},${to}`;

function trailsOf({ marks }) {
  return Object.values(marks.trails ?? {}).flat();
}

// Just after a click on a state, its paths are what the user wants to see, though the pointer is still on the box.
function focusOf(scene) {
  const { hovered, selected, marks, justSet } = scene;
  if (hovered.node && hovered.node.id !== justSet) return { id: hovered.node.id, strong: hovered.state === undefined };
  const hasPaths = marks.trails?.[selected.node];
  return scene.nodes.has(selected.node) && !hasPaths ? { id: selected.node, strong: true } : null;
}

// `edges` are all that are drawn, `lit` and `onTrail` are some of them, and `faded` tells of a node.
function lightingOf(scene) {
  const { graph, selected, hovered } = scene;
  const focus = focusOf(scene);
  const steps = new Set(trailsOf(scene).flatMap((trail) =>
    trail.slice(1).flatMap((id, before) => [keyOf(trail[before], id), keyOf(id, trail[before])])));
  const all = [...graph.edges, ...graph.spare];
  const onTrail = new Set(all.filter(({ from, to }) => steps.has(keyOf(from, to))));
  const lit = new Set(focus ? all.filter(({ from, to }) => from === focus.id || to === focus.id) : onTrail);
  const dimming = Boolean(focus) || lit.size > 0;
  const chosen = all.find(({ from, to }) => keyOf(from, to) === String(selected.edge));
  for (const edge of [chosen, hovered.edge]) if (edge) lit.add(edge);
  const near = new Set([...lit].flatMap(({ from, to }) => [from, to])).add(focus?.id);
  const faded = (node) => Boolean(focus?.strong) && !near.has(node.id);
  return { edges: [...new Set([...graph.edges, ...onTrail, ...lit])], lit, onTrail, chosen, dimming, focus, faded };
}
