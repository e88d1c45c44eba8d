// Laying a Plotly figure out for one width, so that no label meets another and the marks keep their room.

const FIT = {
  text: 13, leastText: 11, line: 17, gap: 8,
  menu: 28,  // The corner that the download button takes.
  numbers: 46, title: 26,  // The room for an axis's numbers, and for its title.
  namesShare: 0.46, widestNames: 400,
  leastBars: 220,  // If names and labels would leave the bars less, the names go above them.
  widestCell: 170, turnedNames: 140, tickGap: 42,
};

// A new figure for Plotly, from the JSON of one. `look` has the font and the colour of the text.
function fitChart(json, width, look) {
  const { data, layout } = JSON.parse(json);
  Object.assign(layout, { width, template: chartTemplate(look), xaxis: layout.xaxis ?? {}, yaxis: layout.yaxis ?? {} });
  layout.margin = { l: FIT.numbers, r: 20, t: FIT.menu, b: FIT.gap };
  const chart = { data, layout, ruler: new Ruler(look.font, FIT.text), row: layout.meta?.row ?? 0, head: 0 };
  chart.plotHeight = layout.height - 70;
  fitRowNames(chart);
  chart.plotWidth = width - layout.margin.l - layout.margin.r;
  fitBarLabels(chart);
  fitColumnNames(chart);
  fitCellWords(chart);
  for (const axis of [layout.xaxis, layout.xaxis2].filter(Boolean)) fitAxis(chart, axis);
  fitLegend(chart);
  if (chart.head) makeRoomAbove(chart);
  if (chart.row) chart.plotHeight = layout.yaxis.tickvals.length * (chart.row + chart.head);
  layout.height = Math.ceil(chart.plotHeight + layout.margin.t + layout.margin.b);
  return { data, layout };
}

function chartTemplate({ font, ink }) {
  const axis = { automargin: true, ticks: "", zerolinecolor: "#8792A277", gridcolor: "#8792A233", ticklabelstandoff: 4 };
  axis.title = { standoff: FIT.gap, font: { size: FIT.text } };
  return {
    layout: {
      font: { family: font, size: FIT.text, color: ink },
      hoverlabel: { bgcolor: "white", bordercolor: "#8792A2", font: { family: font, color: PAPER.ink } },
      xaxis: { ...axis, showgrid: false },
      yaxis: axis,
    },
  };
}

// Text at the ends of bars, with the side that it is on.
function barLabels({ data }) {
  const labelled = data.filter((trace) => trace.text?.some?.(Boolean));
  return labelled.filter((trace) => trace.orientation === "h" || trace.textposition?.startsWith("middle "));
}

function sidesLabelled(chart) {
  return new Set(barLabels(chart).map((trace) => trace.textposition)).size;
}

function fitRowNames(chart) {
  const { layout, ruler } = chart;
  const { yaxis: axis, margin, width } = layout;
  const titleRoom = axis.title ? FIT.title : 0;
  margin.l += titleRoom;
  if (!axis.ticktext) return;
  const room = Math.min(FIT.widestNames, FIT.namesShare * width - titleRoom);
  const beside = axis.ticktext.map((text) => ruler.wrap(text, room, text.includes("<br>") ? 3 : 5));
  const side = ruler.widest(beside) + 2 * FIT.gap + titleRoom;
  const labels = barLabels(chart).map((trace) => ruler.widest(trace.text));
  const taken = side + Math.max(...labels) * sidesLabelled(chart);
  if (labels.length && width - taken < FIT.leastBars && side > width / 5) {
    margin.l = 2 * FIT.gap;
    axis.ticktext = axis.ticktext.map((text) => ruler.wrap(text, width - margin.l - margin.r, 3));
    chart.head = lineCount(axis.ticktext) * FIT.line + FIT.gap / 2;
    return;
  }
  [axis.ticktext, margin.l] = [beside, side];
  chart.row = Math.max(chart.row, lineCount(beside) * FIT.line + FIT.gap / 2);
  if (lineCount(beside) > 1) chart.row += FIT.gap / 2;
}

// Wrap the text at the ends of bars, and then stretch the bars as far as it allows.
function fitBarLabels(chart) {
  const { layout: { xaxis }, ruler, plotWidth } = chart;
  const traces = barLabels(chart);
  if (!traces.length) return;
  const room = (0.68 * plotWidth) / sidesLabelled(chart) - FIT.gap;
  const ends = xaxis.range.map((x) => ({ x, left: 0, right: 0 }));
  for (const trace of traces) {
    trace.text = trace.text.map((text) => ruler.wrap(text, room, 3));
    if (trace.mode === "text") trace.text = trace.text.map((text) => `&nbsp;${text.replaceAll("<br>", "&nbsp;<br>&nbsp;")}&nbsp;`);
    trace.constraintext = "none";
    chart.row = Math.max(chart.row, lineCount(trace.text) * FIT.line + FIT.gap);
    trace.text.forEach((text, at) => {
      const [x, wide] = [trace.x[at], ruler.width(text) + FIT.gap / 2];
      ends.push(trace.textposition === "middle left" || x < 0 ? { x, left: wide, right: 0 } : { x, left: 0, right: wide });
    });
  }
  const pairs = ends.flatMap((low) => ends.filter((high) => high.x > low.x).map((high) => [low, high]));
  const scale = Math.min(...pairs.map(([low, high]) => (plotWidth - low.left - high.right) / (high.x - low.x)));
  const start = Math.min(...ends.map(({ x, left }) => x - left / scale));
  xaxis.range = [start, start + plotWidth / scale];
}

// Names along the x axis wrap to their columns, or else turn upright.
function fitColumnNames(chart) {
  const { layout: { xaxis: axis, margin }, ruler, plotWidth } = chart;
  if (!axis.ticktext) return;
  const names = axis.ticktext;
  let height = lineCount(names) * FIT.line;
  axis.tickangle = 0;
  if (axis.type === "log") {
    const places = axis.tickvals.map(Math.log10);
    const scale = (0.85 * plotWidth) / (places.at(-1) - places[0] || 1);
    keepTicksApart(axis, places.map((place) => place * scale), names.map((name) => ruler.width(name) + FIT.gap));
  } else {
    chart.column = Math.min(plotWidth / names.length, axis.side === "top" ? FIT.widestCell : Infinity);
    axis.range = [-0.5, plotWidth / chart.column - 0.5];
    const room = chart.column - FIT.gap;
    if (ruler.longestWord(names) <= room && ruler.widest(names) <= Math.max(3 * room, room * room / 20)) {
      axis.ticktext = names.map((name) => ruler.wrap(name, room, 5));
      height = lineCount(axis.ticktext) * FIT.line;
    } else {
      const lines = Math.max(1, Math.floor(room / FIT.line));
      Object.assign(axis, { tickangle: -90, ticktext: names.map((name) => ruler.wrap(name, FIT.turnedNames, lines)) });
      height = ruler.widest(axis.ticktext);
      keepTicksApart(axis, names.map((name, at) => at * chart.column), names.map(() => FIT.line - 2));
    }
  }
  margin[axis.side === "top" ? "t" : "b"] += height + FIT.gap / 2;
}

// Leave out each tick that would meet one that is kept. Those in bold are kept first.
function keepTicksApart(axis, places, widths) {
  const bold = (at) => axis.ticktext[at].includes("<b>");
  const kept = [];
  for (const at of [...places.keys()].sort((one, other) => bold(other) - bold(one))) {
    if (kept.every((own) => Math.abs(places[own] - places[at]) >= (widths[own] + widths[at]) / 2)) kept.push(at);
  }
  for (const part of ["tickvals", "ticktext"]) axis[part] = axis[part].filter((value, at) => kept.includes(at));
}

// Words in cells, or above upright bars, shrink and wrap to their column. If that fails, the marks speak alone.
function fitCellWords(chart) {
  if (!chart.column) return;
  for (const trace of chart.data.filter((own) => own.mode === "text" || own.textposition === "outside")) {
    const room = chart.column - FIT.gap / 2;
    const rulers = [FIT.text, FIT.leastText].map((size) => new Ruler(chart.ruler.font, size, true));
    const distinct = [...new Set(trace.text)];
    const ruler = rulers.find((own) => own.widest(distinct) <= room) ?? rulers[1];
    const fits = ruler.longestWord(distinct) <= room;
    const wrapped = new Map(distinct.map((text) => [text, fits ? ruler.wrap(text, room, 2) : ""]));
    Object.assign(trace, { text: trace.text.map((text) => wrapped.get(text)), constraintext: "none" });
    trace.textfont = { ...trace.textfont, size: ruler.size };
    if (chart.row) chart.row = Math.max(chart.row, lineCount([...wrapped.values()]) * FIT.line + FIT.gap / 2);
  }
}

// The numbers and the title under a plot.
function fitAxis({ layout, ruler, plotWidth }, axis) {
  if (axis.visible === false) return;
  const [from, to] = axis.domain ?? [0, 1];
  const length = (to - from) * plotWidth;
  let height = 0;
  if (!axis.ticktext) {
    height += FIT.line + FIT.gap / 2;
    axis.tickangle = 0;
    const step = axis.tickvals ? axis.tickvals[1] - axis.tickvals[0] : axis.dtick;
    const apart = axis.range ? (step * length) / (axis.range[1] - axis.range[0]) : length / 11;
    const every = [1, 2, 5].find((count) => count * apart >= FIT.tickGap) ?? 10;
    if (axis.tickvals) axis.tickvals = axis.tickvals.filter((value, at) => at % every === 0);
    else if (axis.dtick) axis.dtick *= every;
    else axis.nticks ??= Math.max(length < 100 ? 2 : 3, Math.min(10, Math.round(length / 55)));
  }
  if (axis.title) {
    const room = layout.xaxis2 ? length : length + 2 * Math.min(layout.margin.l, layout.margin.r) - FIT.gap;
    axis.title.text = ruler.wrap(axis.title.text, room, 4);
    height += lineCount([axis.title.text]) * FIT.line + FIT.gap;
  }
  if (axis === layout.xaxis) layout.margin.b += height;
}

// The legend spans the whole figure, above the plot, or below it if the columns' names are above.
function fitLegend({ data, layout, ruler, plotWidth }) {
  const traces = data.filter((trace) => trace.name && trace.showlegend !== false);
  layout.showlegend ??= traces.length > 1;
  if (!layout.showlegend) return;
  const { margin } = layout;
  const [symbol, room] = [46, margin.l + plotWidth - FIT.menu];
  for (const trace of traces) trace.name = ruler.wrap(trace.name, room - symbol, 2);
  const widths = traces.map((trace) => ruler.width(trace.name) + symbol);
  const oneLine = widths.reduce((sum, wide) => sum + wide, 0) <= room;
  const lines = oneLine ? 1 : Math.ceil(traces.length / Math.max(1, Math.floor(room / Math.max(...widths))));
  const height = lines * (FIT.line + 3) + 2 * FIT.gap;
  const below = layout.xaxis.side === "top";
  const place = below ? { y: -0.001, yanchor: "top" } : { y: 1.001, yanchor: "bottom" };
  layout.legend = { orientation: "h", x: (1 - margin.l) / plotWidth, maxheight: 1, traceorder: "normal", ...place };
  if (below) margin.b += height;
  else margin.t = Math.max(margin.t, height);
}

// Spread the rows, which keep their own height, and write each one's name in the gap above it.
function makeRoomAbove({ data, layout, row, head }) {
  const { yaxis: axis } = layout;
  const [spread, count] = [(row + head) / row, axis.tickvals.length];
  for (const trace of data) trace.y = trace.y.map((y) => y * spread);
  if (count > 1) layout.bargap = 1 - (1 - layout.bargap) / spread;
  const look = { x: 0, xref: "paper", xanchor: "left", yanchor: "bottom", align: "left", showarrow: false, borderpad: 0 };
  const names = axis.ticktext.map((text, at) => ({ ...look, text, y: at * spread - 0.45, bgcolor: "white" }));
  layout.annotations = [...(layout.annotations ?? []), ...names];
  Object.assign(axis, { showticklabels: false, range: [(count - 1) * spread + 0.5, 0.5 - spread] });
}
