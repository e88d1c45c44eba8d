// Drawing nodes and edges with a pen, and finding what lies under a point.
// A `scene` holds the graph data, the marks, the nodes by id, the theme, and what is selected and hovered.

const RADIUS = 7;
const SIGN_RADIUS = 8;
const LEGIBLE_ZOOM = 0.3;
const MOST_EDGE_LABELS = 60;
const LEAST_MOVE = 0.005;  // Bars that moved less get no mark of where they were.
const DASHES = [7, 5];
const BADGE = "#667388";
const DARK = "#11161E";

// Every text comes from Python as a template: see words.py.
const fill = (template, values) => template.replace(/\{(\w+)\}/g, (field, name) => values[name]);

function write(pen, scene, text, x, y, style = {}) {
  pen.text(text, x, y, { size: scene.graph.sizes.text, ...style, colour: style.colour ?? scene.theme.ink });
}

function grown({ left, top, width, height }, by) {
  return { left: left - by, top: top - by, width: width + 2 * by, height: height + 2 * by };
}

function frameOf(scene, node) {
  const [width, height] = node.box;
  const { line, pad } = scene.graph.sizes;
  const head = node.states?.length ? node.lines.length * line + 2 * pad - 2 : height;
  return { left: node.x - width / 2, top: node.y - height / 2, width, height, head };
}

function givenStates(scene, node) {
  return scene.marks.observed?.[node.id] ?? scene.marks.forced?.[node.id] ?? [];
}

function isAsked({ marks }, node, state) {
  return marks.target === node.id && marks.asked === state;
}

// The states that get a row. Of very many: the one asked about, those given, and then the commonest before any finding.
function rowsOf(scene, node) {
  const states = (node.states ?? []).map((_, state) => state);
  const { mostRows } = scene.graph.sizes;
  if (states.length <= mostRows) return states;
  const given = givenStates(scene, node);
  const claim = (state) => 3 * isAsked(scene, node, state) + given.includes(state) + (scene.marks.priors?.[node.id][state] ?? 0);
  return states.sort((a, b) => claim(b) - claim(a)).slice(0, mostRows - 1).sort((a, b) => a - b);
}

function rowTop(scene, frame, row) {
  return frame.top + frame.head + 4 + row * scene.graph.sizes.row;
}

function drawNode(pen, scene, node) {
  const { marks, theme, graph: { colours, sizes, words } } = scene;
  const frame = frameOf(scene, node);
  const { left, top, width, height, head } = frame;
  const [forced, observed] = [marks.forced?.[node.id], marks.observed?.[node.id]];
  const conflicting = marks.conflicting?.includes(node.id);
  const isTarget = marks.target === node.id;
  let accent = isTarget ? theme.primary : node.color;
  if (observed) accent = theme.ink;
  if (forced) accent = colours.forced;
  if (conflicting) accent = colours.conflict;

  if (isTarget) pen.box(grown(frame, 6), [RADIUS + 6], { fill: theme.primary, alpha: 0.22 });
  if (scene.selected.node === node.id) pen.box(grown(frame, 5), [RADIUS + 5], { stroke: theme.primary, width: 2 });
  pen.box(frame, [RADIUS], { fill: theme.paper });
  const tint = isTarget ? { fill: theme.primary } : { fill: node.color, alpha: node.lines.length ? 0.22 : 0.8 };
  pen.box({ ...frame, height: head }, [RADIUS, head === height ? RADIUS : 0], tint);
  pen.box(frame, [RADIUS], { stroke: accent, width: forced || observed || isTarget ? 2.4 : 1.1 });

  if (node.states?.length) drawStates(pen, scene, node, frame, accent);
  if (scene.zoom < LEGIBLE_ZOOM) return;
  const style = { size: sizes.name, weight: 600, align: "center", room: width - 10, colour: isTarget ? "#FFFFFF" : null };
  node.lines.forEach((text, index) => {
    const offset = (index - (node.lines.length - 1) / 2) * sizes.line;
    write(pen, scene, text, node.x, top + head / 2 + offset + 0.5, style);
  });
  const tag = (text, ...look) => drawBadge(pen, scene, text, ...tagSpot(scene, node, badgeWidth(pen, scene, text)), ...look);
  if (forced) tag(words.set, accent, DARK);
  else if (conflicting) tag("✕", accent);
  else if (isTarget) tag(words.target, theme.ink, theme.paper);
  if (node.beyond && node.lines.length) drawBadge(pen, scene, `+${node.beyond}`, left + width - 4, top - 4, BADGE);
}

// The first corner at which a tag hides no arrowhead, or else the one where it hides least.
function tagSpot(scene, node, tagWidth) {
  const { left, top, width, height } = frameOf(scene, node);
  const tips = scene.graph.edges.filter(({ to }) => to === node.id).map((edge) => courseOf(scene, edge).tip);
  const [near, far] = [left + tagWidth / 2 - 10, left + width - tagWidth / 2 + 10];
  const corners = [[near, top - 7], !node.beyond && [far, top - 7], [near, top + height + 7], [far, top + height + 7]];
  const clearance = ([x, y]) => Math.min(7, ...tips.map((tip) => Math.max(Math.abs(tip[0] - x) - tagWidth / 2, Math.abs(tip[1] - y) - 9)));
  return corners.filter(Boolean).reduce((best, corner) => (clearance(corner) > clearance(best) ? corner : best));
}

function figureOf({ marks }, node, state) {
  const figure = marks.figures?.[node.id][state];
  return figure && marks.approximate && !/^[<>]|^(0|100)%$/.test(figure) ? `≈${figure}` : figure ?? "";
}

function drawStates(pen, scene, node, frame, accent) {
  const { marks, theme, graph: { sizes, words } } = scene;
  const [left, width, height] = [frame.left + 4, frame.width - 8, sizes.row - 2];
  const [rows, given] = [rowsOf(scene, node), givenStates(scene, node)];
  const colour = node.role === "other" && !given.length ? theme.primary : accent;
  const moved = marks.beliefs?.[node.id].some((belief, state) => Math.abs(belief - marks.priors[node.id][state]) >= LEAST_MOVE);
  rows.forEach((state, row) => {
    const top = rowTop(scene, frame, row);
    const belief = marks.beliefs?.[node.id][state];
    const hovered = scene.hovered.node === node && scene.hovered.state === state;
    const isGiven = given.includes(state);
    const solid = isGiven && given.length === 1;
    pen.box({ left, top, width, height }, [3], { fill: theme.ink, alpha: hovered ? 0.17 : 0.045 });
    pen.box({ left, top, width: solid ? width : width * (belief ?? 0), height }, [3], { fill: colour, alpha: solid ? 0.92 : 0.36 });
    if (scene.zoom < LEGIBLE_ZOOM) return;
    const onSolid = marks.forced?.[node.id] ? DARK : theme.paper;
    const style = { size: sizes.text, weight: isGiven || isAsked(scene, node, state) ? 700 : 400, colour: solid ? onSolid : null };
    const figure = figureOf(scene, node, state);
    write(pen, scene, node.rows[state], left + 4, top + height / 2, { ...style, room: width - 11 - textWidth(pen.font, figure, style) });
    write(pen, scene, figure, left + width - 3, top + height / 2, { ...style, align: "right" });
    if (moved && !given.length && belief !== undefined) {
      pen.path(`M${left + width * marks.priors[node.id][state]} ${top + height - 3}l3.6 5h-7.2Z`, { fill: theme.ink, alpha: 0.75 });
    }
  });
  if (rows.length < node.states.length && scene.zoom >= LEGIBLE_ZOOM) {
    const text = fill(words.moreStates, { count: node.states.length - rows.length });
    write(pen, scene, text, left + 4, rowTop(scene, frame, rows.length) + height / 2, { room: width - 8 });
  }
}

function badgeWidth(pen, scene, text) {
  return textWidth(pen.font, text, { size: scene.graph.sizes.text, weight: 600 }) + 10;
}

function drawBadge(pen, scene, text, x, y, colour, ink = "#FFFFFF") {
  const width = badgeWidth(pen, scene, text);
  pen.box({ left: x - width / 2, top: y - 9, width, height: 18 }, [9], { fill: colour });
  write(pen, scene, text, x, y + 0.5, { weight: 600, align: "center", colour: ink });
}

function drawSign(pen, { theme, graph: { colours } }, sign, x, y) {
  const disc = grown({ left: x, top: y, width: 0, height: 0 }, SIGN_RADIUS);
  pen.box(disc, [SIGN_RADIUS], { fill: sign > 0 ? colours.rise : colours.fall, stroke: theme.paper, width: 1.5 });
  pen.path(`M${x - 4.5} ${y}h9${sign > 0 ? `M${x} ${y - 4.5}v9` : ""}`, { stroke: "#FFFFFF", width: 2 });
}

// An edge follows its route while both its nodes are where the layout put them, and is otherwise a gentle arc.
function courseOf(scene, edge) {
  const [from, to] = [scene.nodes.get(edge.from), scene.nodes.get(edge.to)];
  if (edge.path && !scene.graph.force && !from.dragged && !to.dragged) return edge;
  const bend = [(from.x + to.x) / 2 + (to.y - from.y) * 0.07, (from.y + to.y) / 2 - (to.x - from.x) * 0.07];
  const [start, end] = [borderPoint(from, bend), borderPoint(to, bend)];
  const angle = Math.atan2(to.y - bend[1], to.x - bend[0]);
  const stop = [end[0] - 9 * Math.cos(angle), end[1] - 9 * Math.sin(angle)];
  const middle = [0, 1].map((axis) => (start[axis] + 2 * bend[axis] + end[axis]) / 4);
  return { path: `M${start}Q${bend} ${stop}`, tip: [...end, angle], middle };
}

function borderPoint(node, [x, y]) {
  const [dx, dy] = [x - node.x, y - node.y];
  const reach = Math.min(1, node.box[0] / 2 / Math.abs(dx), node.box[1] / 2 / Math.abs(dy));
  return [node.x + dx * reach, node.y + dy * reach];
}

function drawEdge(pen, scene, edge, { lit, onTrail, chosen, dimming, focus }) {
  const { path, tip: [x, y, angle] } = courseOf(scene, edge);
  let alpha = lit.has(edge) || !dimming ? 1 : 0.4;
  if (focus && !lit.has(edge)) alpha = 0.16;
  if (scene.marks.forced?.[edge.to]) alpha = 0.14;  // An intervention cuts the edges into its node.
  if (edge === chosen) pen.path(path, { stroke: scene.theme.primary, width: edge.width + 9, alpha: 0.3 });
  else if (onTrail.has(edge)) pen.path(path, { stroke: scene.graph.colours.trail, width: edge.width + 8, alpha: 0.6 * alpha });
  const colour = lit.has(edge) && edge.plain ? scene.theme.ink : edge.colour;
  pen.path(path, { stroke: colour, width: edge.width, dashes: edge.dashes ? DASHES : [], alpha });
  const [cos, sin, wing] = [Math.cos(angle), Math.sin(angle), 3.6 + edge.width * 0.6];
  const barb = (side) => `${x - 12 * cos + side * sin} ${y - 12 * sin - side * cos}`;
  pen.path(`M${x} ${y}L${barb(wing)}L${barb(-wing)}Z`, { fill: colour, alpha });
}

function drawEdgeLabel(pen, scene, edge) {
  const [x, y] = courseOf(scene, edge).middle;
  if (edge.text) drawBadge(pen, scene, edge.text, x, y, scene.theme.paper, scene.theme.ink);
  if (edge.sign) drawSign(pen, scene, edge.sign, edge.text ? x - badgeWidth(pen, scene, edge.text) / 2 - 5 : x, y);
}

// Edges lie under the boxes, but for those of a variable that the user is looking into, which must be seen to their ends.
function drawScene(pen, scene, inView = () => true) {
  const light = lightingOf(scene);
  const drawNodes = () => [...scene.nodes.values()].filter(inView).forEach((node) => {
    drawNode(pen, scene, node);
    if (light.faded(node)) pen.box(grown(frameOf(scene, node), 2), [RADIUS], { fill: scene.theme.paper, alpha: 0.55 });
  });
  for (const edge of light.edges) if (!light.lit.has(edge)) drawEdge(pen, scene, edge, light);
  if (light.focus?.strong) drawNodes();
  for (const edge of light.lit) drawEdge(pen, scene, edge, light);
  const labelled = light.focus || light.edges.length > MOST_EDGE_LABELS ? light.lit : light.edges;
  for (const edge of scene.zoom < LEGIBLE_ZOOM ? [] : labelled) {
    if (!scene.marks.forced?.[edge.to]) drawEdgeLabel(pen, scene, edge);
  }
  if (light.focus?.strong) return;
  drawNodes();
  // The layout made no room for a spare edge, and one that passed under a box would seem to end there.
  for (const edge of scene.graph.spare.filter((spare) => light.lit.has(spare))) {
    const faint = { stroke: scene.theme.ink, width: edge.width, dashes: edge.dashes ? DASHES : [], alpha: 0.55 };
    if (!scene.marks.forced?.[edge.to]) pen.path(courseOf(scene, edge).path, faint);
  }
}

function paintScene(ctx, scene) {
  const { a: scale, e: shiftX, f: shiftY } = ctx.getTransform();
  const within = (at, size, shift, room) => Math.abs(at * scale + shift - room / 2) < room / 2 + size * scale;
  const inView = ({ x, y, box }) => within(x, box[0], shiftX, ctx.canvas.width) && within(y, box[1], shiftY, ctx.canvas.height);
  const pen = new CanvasPen(ctx, scene.theme.font);
  ctx.save();
  drawScene(pen, scene, inView);
  if (scene.zoom < LEGIBLE_ZOOM) {
    ctx.scale(1 / scene.zoom, 1 / scene.zoom);
    drawLandmarks(pen, scene);
  }
  ctx.restore();
}

// From too far to read the boxes, the main nodes are named at screen size, as towns are on a map.
function drawLandmarks(pen, scene) {
  const { marks, selected, graph, theme, zoom } = scene;
  const placed = [];
  for (const id of [selected.node, marks.target, ...graph.landmarks].filter((other) => scene.nodes.has(other))) {
    const [node, name] = [scene.nodes.get(id), graph.shortNames[id]];
    const text = name.length > 24 ? `${name.slice(0, 23)}…` : name;
    const [x, y, half] = [node.x * zoom, node.y * zoom, badgeWidth(pen, scene, text) / 2 + 2];
    if (placed.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 22)) continue;
    placed.push({ x, y, half });
    drawBadge(pen, scene, text, x, y, id === marks.target ? theme.primary : BADGE);
  }
}

function boundsOf(scene, margin) {
  const frames = [...scene.nodes.values()].map((node) => frameOf(scene, node));
  const all = scene.graph.force ? frames : [...frames, scene.graph.extent];
  const [left, top] = ["left", "top"].map((side) => Math.min(...all.map((frame) => frame[side])));
  const width = Math.max(...all.map((frame) => frame.left + frame.width)) - left;
  const height = Math.max(...all.map((frame) => frame.top + frame.height)) - top;
  return grown({ left, top, width, height }, margin);
}

// {node, state}, {node, beyond}, {node}, {edge} or {}.
function findAt(scene, { x, y }) {
  for (const node of scene.nodes.values()) {
    const frame = frameOf(scene, node);
    const [dx, dy] = [x - frame.left, y - frame.top];
    if (node.beyond && Math.abs(dx - frame.width + 4) < 14 && Math.abs(dy + 4) < 10) return { node, beyond: true };
    if (dx < 0 || dy < 0 || dx > frame.width || dy > frame.height) continue;
    const row = Math.floor((y - rowTop(scene, frame, 0) + 1) / scene.graph.sizes.row);
    return { node, state: rowsOf(scene, node)[row] };
  }
  probe.lineWidth = 12;
  const touches = (course) => probe.isPointInStroke((course.traced ??= new Path2D(course.path)), x, y);
  return { edge: lightingOf({ ...scene, hovered: {} }).edges.find((edge) => touches(courseOf(scene, edge))) };
}
