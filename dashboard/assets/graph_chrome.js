// What surrounds the canvas: the toolbar, the legend and tooltips.

let lists = 0;

function buildChrome(root, view, words) {
  const names = element("datalist", { id: `bs-graph-names-${lists++}` });
  const search = element("input", { type: "search", placeholder: words.find, ariaLabel: words.find });
  search.setAttribute("list", names.id);
  search.onchange = () => {
    search.setCustomValidity("");
    if (!search.value || view.find(search.value)) search.value = "";
    else search.setCustomValidity(words.notFound);
    search.reportValidity();
  };
  search.oninput = () => search.setCustomValidity("");
  const parts = {
    names,
    controls: element("span", { className: "controls" }),
    folded: element("span", { className: "controls" }),
    rename: toolButton(words.shortNames, words.shortNames, () => {
      more.open = false;
      if (root.matches(":fullscreen")) document.exitFullscreen();
      view.send({ action: "rename" });
    }),
    count: element("span", { className: "count" }),
    stage: element("div", { className: "stage" }),
    legend: element("div", { className: "legend" }),
    tip: element("div", { className: "tip", hidden: true }),
  };
  const more = element(
    "details", { onkeydown: ({ key }) => key === "Escape" && (more.open = false) },
    element("summary", { title: words.more, ariaLabel: words.more }, "⋯"),
    element("div", {}, parts.folded, parts.rename, toolButton(words.fullScreen, words.fullScreen, () => toggleFullScreen(root))),
  );
  parts.stage.addEventListener("pointerdown", () => (more.open = false));
  const hint = element(
    "span", { className: "hint" },
    element("span", { className: "mouse" }, words.zoomHint), element("span", { className: "touch" }, words.pinchHint),
  );
  const buttons = element(
    "span", { className: "buttons" },
    toolButton("−", words.zoomOut, () => view.zoomBy(1 / 1.3)),
    toolButton("+", words.zoomIn, () => view.zoomBy(1.3)),
    toolButton(words.fit, words.fitTitle, () => view.fit(true)),
    paperMenu(() => figureForPaper(view)),
    more,
  );
  const tools = element("div", { className: "tools" }, search, names, parts.controls, parts.count, hint, buttons);
  root.replaceChildren(tools, parts.stage, parts.legend, parts.tip);
  return parts;
}

function showControls(holder, controls, send) {
  const wanted = JSON.stringify(controls.map((control) => control.options));
  if (holder.dataset.options !== wanted) {  // Rebuilding would take the keyboard's focus away.
    holder.dataset.options = wanted;
    holder.replaceChildren(...controls.map(({ name, title, options, folded }) => {
      const onchange = (event) => send({ control: name, value: options[event.target.selectedIndex][0] });
      const select = element("select", { title, ariaLabel: title, onchange }, ...options.map(([, text]) => new Option(text)));
      return folded ? element("div", {}, title, select) : select;
    }));
  }
  holder.querySelectorAll("select").forEach((select, index) => {
    const { options, value } = controls[index];
    select.selectedIndex = Math.max(0, options.findIndex(([offered]) => offered === value));
  });
}

function showLegend(holder, scene) {
  holder.replaceChildren(...legendOf(scene).map(({ path, colour, text }) => {
    const pen = new SvgPen("");
    pen.svg.setAttribute("viewBox", "0 -8 20 16");
    pen.path(path, { fill: colour });
    return element("span", {}, pen.svg, text);
  }));
}

function describeEdge({ graph: { names, shortNames, words } }, edge) {
  const ends = { parent: shortNames[edge.from], child: shortNames[edge.to] };
  const trend = edge.sign && fill(edge.sign > 0 ? words.rises : words.falls, ends);
  return [`${names[edge.from]} → ${names[edge.to]}`, edge.tooltip, trend, edge.dashes && words.unsettled];
}

function describeNode(scene, node) {
  const { names, shortNames, words } = scene.graph;
  const paths = (scene.marks.trails?.[node.id] ?? []).map((trail) => trail.map((id) => shortNames[id]).join(" – "));
  const readable = plain(node.lines.join("")) === plain(names[node.id]) && scene.zoom > 0.7;
  return [!readable && names[node.id], paths.length > 0 && words.trails, ...paths];
}

function describe(scene, { node, state, beyond, edge }) {
  const { names, words } = scene.graph;
  if (edge) return describeEdge(scene, edge).filter(Boolean).join("\n");
  if (!node) return "";
  if (beyond) return fill(words.beyond, { count: node.beyond });
  if (state === undefined) return describeNode(scene, node).filter(Boolean).join("\n");
  const [now, before] = [scene.marks.beliefs, scene.marks.priors].map((shares) => shares?.[node.id][state]);
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  const figures = now === undefined ? "" : `\n${fill(words.belief, { now: percent(now), before: percent(before) })}`;
  return `${names[node.id]} = ${node.states[state]}${figures}`;
}

// Without case, accents, spaces and punctuation.
function plain(text) {
  return text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

// The id of the variable whose name or short name is most like what was typed, or -1.
function bestMatch({ names, shortNames }, typed) {
  const [whole, terms] = [plain(typed), typed.split(/[\s_]+/).map(plain)];
  const tests = [
    (name) => name === typed,
    (name) => whole && plain(name) === whole,
    (name) => name.toLowerCase().includes(typed.trim().toLowerCase()),
    (name) => whole && plain(name).includes(whole),
    (name) => whole && terms.every((term) => plain(name).includes(term)),
  ];
  return tests.map((test) => names.findIndex((name, id) => test(name) || test(shortNames[id]))).find((id) => id >= 0) ?? -1;
}
