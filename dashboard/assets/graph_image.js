// The legend's entries, and the graph with its legend as an image for a paper.

const KEY_WIDTH = 26;
const KEY_GAP = 18;
const KEY_LINE = 22;
const MOST_NAMED = 2;  // Findings that the legend names for having no path.

function legendOf(scene) {
  const { graph: { legend, words, colours, shortNames }, marks, theme } = scene;
  const any = (given) => Object.keys(given ?? {}).length > 0;
  const trails = trailsOf(scene);
  const inView = trails.flat().every((id) => scene.nodes.has(id));
  const closed = Object.keys(marks.trails ?? {}).filter((id) => !marks.trails[id].length).slice(0, MOST_NAMED);
  return [
    ...legend,
    trails.length > 0 && { shape: "band", colour: colours.trail, text: inView ? words.trail : words.trailBeyond },
    ...closed.map((id) => ({ shape: "dots", colour: colours.trail, text: fill(words.noTrail, { name: shortNames[id] }) })),
    any(marks.observed) && { shape: "ring", colour: theme.ink, text: words.observed },
    marks.conflicting && { shape: "ring", colour: colours.conflict, text: words.conflicting },
    any(marks.forced) && { shape: "ring", colour: colours.forced, text: words.forced },
    (any(marks.observed) || any(marks.forced)) && { shape: "mark", colour: theme.ink, text: words.before },
  ].filter(Boolean).map(({ shape, ...rest }) => ({ path: scene.graph.swatches[shape], ...rest }));
}

// What is on the screen now, dark on white, whatever the theme, the zoom and the pointer.
function sceneSvg(live) {
  const theme = { ink: PAPER.ink, paper: "#FFFFFF", primary: "#1668A8" };
  const scene = { ...live, theme, zoom: 1, hovered: {}, selected: {} };
  const pen = new SvgPen(PAPER.font);
  drawScene(pen, scene);
  const bounds = boundsOf(scene, 20);
  const entries = legendOf(scene);
  const widths = entries.map(({ text }) => KEY_WIDTH + textWidth(pen.font, text, { size: scene.graph.sizes.text }) + KEY_GAP);
  const [start, width] = [bounds.left + 20, Math.max(bounds.width, 20 + Math.max(...widths))];
  let [x, y] = [start, bounds.top + bounds.height + 4];
  entries.forEach(({ path, colour, text }, index) => {
    if (x + widths[index] > bounds.left + width) [x, y] = [start, y + KEY_LINE];
    pen.add("path", { d: path, fill: colour, transform: `translate(${x} ${y})` });
    write(pen, scene, text, x + KEY_WIDTH, y);
    x += widths[index];
  });
  pen.svg.setAttribute("viewBox", `${bounds.left} ${bounds.top} ${width} ${y + KEY_LINE - bounds.top}`);
  return new XMLSerializer().serializeToString(pen.svg);
}

// A large graph gets the width that keeps its text at about 6 pt.
function figureForPaper({ scene, numbers }) {
  const leastWidth = scene.nodes.size ? Math.round(boundsOf(scene, 20).width / 7.2) : 0;
  return { texts: scene.graph?.paperWords, name: "bn_graph", widths: false, leastWidth, svg: () => sceneSvg(scene), csv: () => numbers.get() };
}
