// The live graph. vis-network pans, zooms, drags and runs the force layout; graph_drawing.js paints.

const LARGEST_FIT = 1.35;
const MARGIN = 17;
const READING_ZOOM = 0.9;
const RESENT_MILLISECONDS = 3000;
const CLEARANCE = 34;
const FORCES = {
  solver: "forceAtlas2Based",
  forceAtlas2Based: { gravitationalConstant: -160, centralGravity: 0.025, springLength: 90, avoidOverlap: 1 },
  stabilization: { iterations: 300, fit: false },
};

// Show `data` in `root`, keeping the zoom if the nodes are placed as before. `tell(name, value)` reaches Python.
function showGraph(root, data, tell) {
  if (root.view && root.view.scene.graph.language !== data.graph.language) {
    root.view.close();
    root.view = undefined;
  }
  root.view ??= new GraphView(root, data.graph);
  root.view.update(data, tell);
  return () => {
    root.view?.close();
    root.view = undefined;
  };
}

// In a saved page there is no Python to ask, so `views` holds the data for each choice of links.
function showSavedGraph(root, views) {
  showGraph(root, views.main);
  root.view.onControl = ({ value }) => root.view.update(views[value]);
}

// Forces treat boxes as points and give a round shape. Widen it for the screen, and part the boxes that overlap.
function spreadOut(nodes) {
  for (const node of nodes) node.x *= 1.7;
  for (let round = 0, moved = true; moved && round < 60; round++) {
    moved = false;
    nodes.forEach((a, index) => {
      for (const b of nodes.slice(0, index)) {
        const overlapX = (a.box[0] + b.box[0]) / 2 + CLEARANCE - Math.abs(a.x - b.x);
        const overlapY = (a.box[1] + b.box[1]) / 2 + CLEARANCE - Math.abs(a.y - b.y);
        if (overlapX < 1 || overlapY < 1) continue;
        const [axis, overlap] = overlapX < overlapY ? ["x", overlapX] : ["y", overlapY];
        const push = (a[axis] > b[axis] ? overlap : -overlap) / 2;
        a[axis] += push;
        b[axis] -= push;
        moved = true;
      }
    });
  }
}

class GraphView {
  constructor(root, { words, paperWords }) {
    this.root = root;
    this.recent = [];
    this.numbers = new FigureNumbers();
    this.scene = { graph: { paperWords }, nodes: new Map(), hovered: {}, selected: {}, zoom: 1 };
    this.parts = buildChrome(root, this, words);
    const { stage } = this.parts;
    // The page must still scroll past the graph, so the wheel zooms only with a modifier or in full screen.
    const passWheel = (event) => event.ctrlKey || event.metaKey || root.matches(":fullscreen") || event.stopPropagation();
    stage.addEventListener("wheel", passWheel, { capture: true, passive: true });
    stage.onpointermove = (event) => this.hover(event.buttons || event.pointerType === "touch" ? null : event);
    stage.onpointerleave = () => this.hover(null);
    this.resizing = new ResizeObserver(() => this.resize());
    this.resizing.observe(stage);
    document.fonts.ready.then(() => this.network?.redraw());
  }

  update({ graph, marks, selected = {}, searches = 0, controls = [], height, csv, renames }, tell) {
    const { scene, parts, root } = this;
    const placedAlike = scene.graph.placement === graph.placement;
    if (height) root.style.height = `${height}px`;
    const style = getComputedStyle(root);
    const primary = style.getPropertyValue("--st-primary-color") || "#1668A8";
    const theme = { ink: style.color, paper: style.backgroundColor, font: style.fontFamily, primary };
    const nodes = new Map(graph.nodes.map((node) => {
      const { x, y, dragged } = placedAlike && scene.nodes.get(node.id).dragged ? scene.nodes.get(node.id) : node;
      return [node.id, { ...node, x, y, dragged }];
    }));
    Object.assign(scene, { graph, marks, selected, theme, nodes, hovered: {} });
    this.send = tell && ((event) => tell("events", this.withRecent(event)));
    parts.tip.hidden = true;
    this.numbers.update(csv, () => tell("csv", true));
    parts.rename.hidden = !renames;
    const choose = (event) => (this.send ?? this.onControl)(event);
    showControls(parts.controls, controls.filter(({ folded }) => !folded), choose);
    showControls(parts.folded, controls.filter(({ folded }) => folded), choose);
    showLegend(parts.legend, scene);
    if (!placedAlike) this.build();
    else this.followHeights();
    if (searches > (this.searches ?? searches)) this.reveal(selected.node);
    this.searches = searches;
    this.network.redraw();
    root.dispatchEvent(new Event("graph-drawn", { bubbles: true, composed: true }));
  }

  build() {
    const { scene, parts } = this;
    const { nodes, edges, names, force, words } = scene.graph;
    parts.names.replaceChildren(...names.map((name) => new Option(name)));
    parts.count.textContent = nodes.length < names.length ? fill(words.shown, { shown: nodes.length, total: names.length }) : "";
    // vis is told only the boxes' sizes: it decides what to draw by where nodes were a frame ago.
    const ctxRenderer = ({ id }) => {
      const [width, height] = scene.nodes.get(id).box;
      return { nodeDimensions: { width, height } };
    };
    this.network?.destroy();
    const network = (this.network = new vis.Network(
      parts.stage,
      {
        nodes: nodes.map(({ id, x, y, box }) => ({ id, x, y, size: Math.max(...box) / 2 })),
        edges: force ? edges.map(({ from, to }) => ({ from, to })) : [],  // As springs only.
      },
      {
        autoResize: false,
        nodes: { shape: "custom", ctxRenderer },
        edges: { hidden: true, smooth: false },
        layout: { improvedLayout: false, randomSeed: 1 },
        physics: force && FORCES,
        interaction: { keyboard: { enabled: true, bindToWindow: false, autoFocus: false }, zoomSpeed: 0.7 },
      },
    ));
    Object.assign(parts.stage.firstChild, {
      role: "img",
      ariaLabel: fill(words.summary, { nodes: nodes.length, edges: edges.length }),
    });
    network.on("beforeDrawing", (ctx) => {
      scene.zoom = network.getScale();
      paintScene(ctx, scene);
    });
    network.on("click", ({ pointer }) => this.click(findAt(scene, pointer.canvas)));
    network.on("zoom", () => (this.fitted = false));
    network.on("dragging", (drag) => {
      this.fitted = false;
      this.follow(drag.nodes);
    });
    network.once("stabilizationIterationsDone", () => {
      network.setOptions({ physics: false });
      this.follow([...scene.nodes.keys()]);
      spreadOut([...scene.nodes.values()]);
      scene.nodes.forEach(({ id, x, y }) => network.moveNode(id, x, y));
      this.fit();
    });
    this.fit();
  }

  // Of clicks in quick succession Streamlit delivers only the last, so each one carries those before it, numbered.
  withRecent(event) {
    const number = Math.max(Date.now(), (this.recent.at(-1)?.[0] ?? 0) + 1);
    this.recent = [...this.recent.filter(([earlier]) => number - earlier < RESENT_MILLISECONDS), [number, event]];
    return this.recent;
  }

  // At another scale a box may have other rows, and so another centre.
  followHeights() {
    for (const { id, x, y } of this.scene.nodes.values()) {
      if (Math.abs(this.network.getPosition(id).y - y) > 1) this.network.moveNode(id, x, y);
    }
  }

  follow(ids) {
    for (const id of ids) Object.assign(this.scene.nodes.get(id), this.network.getPosition(id), { dragged: true });
  }

  // A legend that gains a line takes it from the stage, but must not move the boxes from under the pointer.
  resize() {
    const { network, parts: { stage } } = this;
    if (!network || !stage.clientWidth) return;
    const [corner, scale] = [network.DOMtoCanvas({ x: 0, y: 0 }), network.getScale()];
    network.setSize("100%", "100%");
    const position = { x: corner.x + stage.clientWidth / 2 / scale, y: corner.y + stage.clientHeight / 2 / scale };
    if (this.fitted && this.fittedTo !== this.outerSize()) this.fit(this.fittedWhole);
    else network.moveTo({ position, scale });
    network.redraw();
  }

  outerSize() {
    return `${this.root.clientWidth} ${this.root.clientHeight} ${this.parts.stage.offsetTop}`;
  }

  // Unless the `whole` is asked for, text stays readable: a small frame shows the part around the target.
  fit(whole = false) {
    const { scene, parts: { stage: { clientWidth, clientHeight } } } = this;
    Object.assign(this, { fitted: true, fittedWhole: whole, fittedTo: this.outerSize() });
    if (!clientWidth || !scene.nodes.size) return;
    const { left, top, width, height } = boundsOf(scene, MARGIN);
    const fitting = Math.min(clientWidth / width, clientHeight / height, LARGEST_FIT);
    const scale = whole ? fitting : Math.max(fitting, scene.graph.leastZoom);
    const { x, y } = scene.nodes.get(scene.marks.target) ?? scene.nodes.get(scene.graph.landmarks[0]);
    const near = (wished, start, length, room) => {
      const slack = Math.max(0, length - room / scale) / 2;
      return Math.min(Math.max(wished, start + length / 2 - slack), start + length / 2 + slack);
    };
    this.cropped = scale > 1.05 * fitting;
    this.network.moveTo({ position: { x: near(x, left, width, clientWidth), y: near(y, top, height, clientHeight) }, scale });
  }

  zoomBy(factor) {
    this.fitted = false;
    this.network.moveTo({ scale: this.network.getScale() * factor });
  }

  reveal(id) {
    const node = this.scene.nodes.get(id);
    if (!node) return;
    this.root.scrollIntoView({ block: "nearest", behavior: "smooth" });
    if (this.fitted && !this.cropped && this.network.getScale() > 0.55) return;
    this.fitted = false;
    this.network.moveTo({ position: { x: node.x, y: node.y }, scale: Math.max(this.network.getScale(), READING_ZOOM) });
  }

  find(typed) {
    const id = bestMatch(this.scene.graph, typed);
    if (id < 0) return false;
    this.select({ node: id });
    if (this.send) this.send({ action: "find", node: this.scene.graph.names[id] });
    else this.reveal(id);
    return true;
  }

  click({ node, state, beyond, edge }) {
    const { graph: { names }, selected } = this.scene;
    if (node) this.send?.({ action: beyond ? "centre" : "select", node: names[node.id], state });
    else if (edge) this.send?.({ edge: [names[edge.from], names[edge.to]] });
    else if (Number.isInteger(selected.node) || selected.edge) this.send?.({ action: "deselect" });
    this.scene.justSet = state === undefined ? undefined : node.id;
    this.select({ node: state === undefined ? node?.id : undefined, edge: edge && [edge.from, edge.to] });
  }

  select(selected) {
    this.scene.selected = selected;
    this.network.redraw();
  }

  hover(event) {
    const { scene, parts: { stage, tip } } = this;
    const found = event ? findAt(scene, this.network.DOMtoCanvas({ x: event.offsetX, y: event.offsetY })) : {};
    const changed = ["node", "state", "edge"].some((part) => found[part] !== scene.hovered[part]);
    scene.hovered = found;
    if (found.node?.id !== scene.justSet) scene.justSet = undefined;
    stage.style.cursor = found.node || found.edge ? "pointer" : "grab";
    tip.textContent = describe(scene, found);
    tip.hidden = !tip.textContent;
    if (!tip.hidden) {
      const below = event.offsetY + 20 + tip.offsetHeight < stage.clientHeight;
      tip.style.left = `${Math.min(event.offsetX + 14, stage.clientWidth - tip.offsetWidth - 6)}px`;
      tip.style.top = `${stage.offsetTop + event.offsetY + (below ? 20 : -tip.offsetHeight - 10)}px`;
    }
    if (changed) this.network.redraw();
  }

  // Where a node's title, or one of its states, is in the browser's window. A canvas has no elements to look up.
  locate(name, state) {
    const { scene } = this;
    const node = scene.nodes.get(scene.graph.names.indexOf(name));
    const frame = frameOf(scene, node);
    const row = rowsOf(scene, node).indexOf(state);
    const y = row < 0 ? frame.top + frame.head / 2 : rowTop(scene, frame, row + 0.45);
    const [point, corner] = [this.network.canvasToDOM({ x: node.x, y }), this.parts.stage.getBoundingClientRect()];
    return { x: corner.left + point.x, y: corner.top + point.y };
  }

  lighting() {
    return lightingOf(this.scene);
  }

  close() {
    this.resizing.disconnect();
    this.network?.destroy();
    this.network = undefined;
  }
}
