// Maps side by side on one canvas, with their legends. All panels zoom and pan together.

const MAP_LOOKS = { empty: 0, faded: 1, shown: 2 };
const MAP_SIZES = { gap: 12, title: 20, line: 20, ramp: 230, leastPanel: 240, fewMarks: 40, mostLabels: 24, mostZoom: 64 };
const NO_VALUE = [135, 146, 162, 50];
const FADED_ALPHA = 0.22;

// Show `data` in `root`. `send` takes a click back to Python. `askForCsv` has the numbers sent with the next data.
function showMap(root, data, send, askForCsv) {
  root.view ??= new MapView(root, data.texts, Boolean(send));
  root.view.numbers.update(data.csv, askForCsv);
  root.view.update(data, send);
  return () => {
    root.view?.resizing.disconnect();
    root.view = undefined;
  };
}

async function unpack(text, Kind) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Kind(await new Response(stream).arrayBuffer());
}

// A function from a value to its red, green, blue and alpha.
function colouring({ colours, labels, low, high }) {
  const stops = colours.map((colour) => colour.padEnd(9, "f").slice(1).match(/../g).map((pair) => parseInt(pair, 16)));
  if (labels) return (value) => stops[value] ?? NO_VALUE;
  const ramp = Array.from({ length: 257 }, (unused, step) => {
    const place = (step / 256) * (stops.length - 1);
    const [from, to] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
    return from.map((channel, index) => channel + (place % 1) * (to[index] - channel));
  });
  const step = (value) => Math.round(256 * Math.min(1, Math.max(0, (value - low) / (high - low || 1))));
  return (value) => (Number.isNaN(value) ? NO_VALUE : ramp[step(value)]);
}

function cssColour([red, green, blue, alpha], fading = 1) {
  return `rgb(${red} ${green} ${blue} / ${(fading * alpha) / 255})`;
}

// The faintest come first, so that they cover nothing that matters.
function dotsOf({ values, looks, colour }) {
  const dots = Array.from(values, (value, mark) => {
    const [own, fading] = [colour(value), looks[mark] === MAP_LOOKS.faded ? FADED_ALPHA : 1];
    return { mark, colour: cssColour(own, fading), strength: fading * own[3] };
  });
  return dots.sort((one, other) => one.strength - other.strength);
}

async function preparePanel(packed, legend) {
  const [values, looks, across, down] = await Promise.all([
    unpack(packed.values, Float32Array),
    unpack(packed.looks, Uint8Array),
    packed.across && unpack(packed.across, Float32Array),
    packed.down && unpack(packed.down, Float32Array),
  ]);
  const panel = { ...packed, values, looks, across, down, legend, colour: colouring(legend), ringed: [] };
  if (looks.includes(MAP_LOOKS.faded)) {  // A few matching places would be hard to find.
    looks.forEach((look, mark) => look === MAP_LOOKS.shown && panel.ringed.push(mark));
    if (panel.ringed.length > MAP_SIZES.fewMarks) panel.ringed = [];
  }
  if (across) return { ...panel, dots: dotsOf(panel) };
  const pixels = new ImageData(panel.columns, panel.rows);
  for (let mark = 0; mark < looks.length; mark++) {
    if (looks[mark] === MAP_LOOKS.empty) continue;
    pixels.data.set(panel.colour(values[mark]), 4 * mark);
    if (looks[mark] === MAP_LOOKS.faded) pixels.data[4 * mark + 3] *= FADED_ALPHA;
  }
  panel.image = element("canvas", { width: panel.columns, height: panel.rows });
  panel.image.getContext("2d").putImageData(pixels, 0, 0);
  return panel;
}

// Where a mark is in its panel, from 0 to 1 across and down.
function spotOf(panel, mark) {
  if (panel.across) return [panel.across[mark], panel.down[mark]];
  return [((mark % panel.columns) + 0.5) / panel.columns, (Math.floor(mark / panel.columns) + 0.5) / panel.rows];
}

// Give each panel a frame, in as many columns as make the maps largest.
function arrangePanels(panels, width, height) {
  const { gap } = MAP_SIZES;
  const title = panels.some((panel) => panel.title) ? MAP_SIZES.title : 0;
  const { aspect } = panels[0];
  const options = panels.map((panel, index) => {
    const [columns, rows] = [index + 1, Math.ceil(panels.length / (index + 1))];
    const [wide, high] = [(width - gap) / columns - gap, (height - gap) / rows - gap - title];
    return { columns, rows, wide, high, size: Math.min(wide, high * aspect) };
  });
  const best = options.reduce((one, other) => (other.size > one.size ? other : one));
  const alone = panels.length === 1;
  const [wide, high] = alone ? [best.wide, best.high] : [best.size, best.size / aspect];
  const left = (width - best.columns * (wide + gap) + gap) / 2;
  const top = (height - best.rows * (high + gap + title) + gap) / 2 + title;
  panels.forEach((panel, index) => {
    const [column, row] = [index % best.columns, Math.floor(index / best.columns)];
    panel.frame = { x: left + column * (wide + gap), y: top + row * (high + gap + title), wide, high };
  });
}

function legendFont(theme, strong) {
  return `${strong ? 600 : 400} 13px ${theme.font}`;
}

// The legends as pieces that flow into lines. Returns the height that they take.
function arrangeLegends(ctx, legends, width, theme) {
  const { gap, line, ramp, mostLabels } = MAP_SIZES;
  const pieces = [];
  let [x, y] = [gap, 0];
  const place = (piece, wide) => {
    if (x > gap && x + wide > width - gap) [x, y] = [gap, y + line];
    pieces.push({ ...piece, x, y });
    x += wide + gap;
  };
  const measure = (text, strong) => {
    ctx.font = legendFont(theme, strong);
    return ctx.measureText(text).width;
  };
  for (const legend of legends) {
    if (x > gap) [x, y] = [gap, y + line];
    place({ text: legend.title, strong: true }, measure(legend.title, true));
    if (!legend.labels) place({ legend }, ramp + measure(legend.ticks[0] + legend.ticks[1]) + gap);
    const labels = legend.labels ?? [];
    labels.slice(0, mostLabels).forEach((text, state) => place({ text, swatch: legend.colours[state] }, 16 + measure(text)));
    if (labels.length > mostLabels) place({ text: "…" }, gap);
  }
  return { pieces, height: y + line + 4 };
}

function drawLegends(ctx, pieces, top, width, theme) {
  const { line, ramp, gap } = MAP_SIZES;
  ctx.textAlign = "left";
  for (const { x, y, text, strong, swatch, legend } of pieces) {
    const middle = top + y + line / 2;
    ctx.font = legendFont(theme, strong);
    ctx.fillStyle = theme.ink;
    if (!legend) ctx.fillText(text, x + (swatch ? 16 : 0), middle, width - x - 2 * gap);
    if (swatch) {
      ctx.fillStyle = swatch;
      ctx.fillRect(x, middle - 6, 12, 12);
    }
    if (legend) {
      const start = x + ctx.measureText(legend.ticks[0]).width + gap / 2;
      ctx.fillText(legend.ticks[0], x, middle);
      ctx.fillText(legend.ticks[1], start + ramp + gap / 2, middle);
      const colour = colouring(legend);
      const gradient = ctx.createLinearGradient(start, 0, start + ramp, 0);
      for (let step = 0; step <= 16; step++) {
        gradient.addColorStop(step / 16, cssColour(colour(legend.low + (step / 16) * (legend.high - legend.low))));
      }
      ctx.fillStyle = gradient;
      ctx.fillRect(start, middle - 6, ramp, 12);
    }
  }
}

class MapView {
  constructor(root, texts, clickable) {
    const [tools, stage] = [element("div", { className: "tools" }), element("div", { className: "stage" })];
    Object.assign(this, { root, texts, stage, panels: [], updates: 0, zoom: 1, centre: [0.5, 0.5], numbers: new FigureNumbers() });
    this.canvas = element("canvas", { role: "img" });
    this.tip = element("div", { className: "tip", hidden: true });
    tools.append(
      element("span", { className: "hint", textContent: clickable ? texts.hint : "" }),
      toolButton("−", texts.zoomOut, () => this.zoomBy(1 / 1.5)),
      toolButton("+", texts.zoomIn, () => this.zoomBy(1.5)),
      toolButton(texts.fit, texts.fit, () => this.zoomBy(0)),
      paperMenu(() => ({ texts, name: "map", svg: (width) => this.svg(width), csv: this.numbers.ask && (() => this.numbers.get()) })),
      toolButton(texts.fullScreen, texts.fullScreen, () => toggleFullScreen(root)),
    );
    stage.append(this.canvas, this.tip);
    root.replaceChildren(tools, stage);
    this.listen();
    this.resizing = new ResizeObserver(() => this.draw());
    this.resizing.observe(stage);
  }

  listen() {
    const { canvas } = this;
    canvas.onpointerdown = (event) => (this.press = { at: [event.offsetX, event.offsetY], centre: this.centre, panel: this.panelAt(event) });
    canvas.onpointermove = (event) => (event.buttons && this.press?.panel ? this.drag(event) : this.hover(event));
    canvas.onpointerleave = () => (this.tip.hidden = true);
    canvas.onclick = (event) => {
      const found = !this.press?.dragged && this.markAt(event);
      if (found) this.send?.({ panel: this.panels.indexOf(found.panel), mark: found.mark, at: Date.now() });
    };
    canvas.onwheel = (event) => {  // The page must still scroll past the map.
      if (!(event.ctrlKey || event.metaKey || this.root.matches(":fullscreen"))) return;
      event.preventDefault();
      const panel = this.panelAt(event);
      this.zoomBy(event.deltaY < 0 ? 1.25 : 0.8, panel && this.spotAt(panel, event));
    };
  }

  async update({ panels, legends, description, height }, send) {
    if (height) this.root.style.height = `${height}px`;
    const turn = ++this.updates;
    this.send = send;
    const ready = await Promise.all(panels.map((panel) => preparePanel(panel, legends[panel.legend])));
    if (turn !== this.updates) return;
    Object.assign(this, { panels: ready, legends });
    this.canvas.ariaLabel = description ?? legends[0].title;
    this.tip.hidden = true;
    this.draw();
    this.root.dispatchEvent(new Event("map-drawn", { bubbles: true, composed: true }));
  }

  draw() {
    const { canvas, panels, stage: { clientWidth: width, clientHeight: height } } = this;
    if (!panels.length || !width || !height) return;
    const style = getComputedStyle(this.root);
    const theme = { ink: style.color, paper: style.backgroundColor, font: style.fontFamily };
    const sharpness = Math.max(devicePixelRatio, this.send ? 1 : 2);  // A saved page may be printed.
    Object.assign(canvas, { width: width * sharpness, height: height * sharpness });
    const ctx = canvas.getContext("2d");
    ctx.scale(sharpness, sharpness);
    Object.assign(ctx, { fillStyle: theme.paper, textBaseline: "middle" });
    ctx.fillRect(0, 0, width, height);
    const legends = arrangeLegends(ctx, this.legends, width, theme);
    const room = Math.max(height - legends.height, height / 2);
    drawLegends(ctx, legends.pieces, room, width, theme);
    arrangePanels(panels, width, room);
    for (const panel of panels) this.drawPanel(ctx, panel, theme);
  }

  // The part in view, for print: the panels side by side if each can have a good width, and otherwise in rows.
  svg(width) {
    const { gap, title, leastPanel } = MAP_SIZES;
    const theme = { ink: PAPER.ink, font: PAPER.font };
    const panels = this.panels.map((panel) => ({ ...panel }));
    const rows = Math.ceil(panels.length / Math.max(1, Math.floor(width / leastPanel)));
    const wide = (width - gap) / Math.ceil(panels.length / rows) - gap;
    const high = Math.min(wide / panels[0].aspect, 1.1 * width);
    const room = rows * (high + gap + (panels.some((panel) => panel.title) ? title : 0)) + gap;
    const legends = arrangeLegends(new SvgContext(width, room), this.legends, width, theme);
    const ctx = new SvgContext(width, room + legends.height);
    drawLegends(ctx, legends.pieces, room, width, theme);
    arrangePanels(panels, width, room);
    for (const panel of panels) this.drawPanel(ctx, panel, theme);
    return ctx.toString();
  }

  drawPanel(ctx, panel, theme) {
    const { frame } = panel;
    const box = this.boxOf(panel);
    Object.assign(ctx, { fillStyle: theme.ink, strokeStyle: theme.ink, font: `600 13.5px ${theme.font}`, textAlign: "center" });
    ctx.fillText(panel.title, frame.x + frame.wide / 2, frame.y - MAP_SIZES.title / 2, frame.wide);
    ctx.save();
    ctx.beginPath();
    ctx.rect(frame.x, frame.y, frame.wide, frame.high);
    ctx.clip();
    const circle = (mark, radius) => {
      const [across, down] = spotOf(panel, mark);
      ctx.beginPath();
      ctx.arc(box.x + across * box.wide, box.y + down * box.high, radius, 0, 2 * Math.PI);
    };
    const radius = this.radiusOf(panel);
    if (panel.image) {
      ctx.imageSmoothingEnabled = box.wide < panel.columns;
      ctx.drawImage(panel.image, box.x, box.y, box.wide, box.high);
    } else {
      for (const { mark, colour } of panel.dots) {
        ctx.fillStyle = colour;
        circle(mark, radius);
        ctx.fill();
      }
    }
    ctx.lineWidth = 1.5;
    for (const mark of panel.ringed) {
      circle(mark, 1.4 * radius + 3);
      ctx.stroke();
    }
    ctx.restore();
  }

  // Where the whole map would be on the canvas, at this zoom.
  boxOf({ frame, aspect }) {
    const wide = Math.min(frame.wide, frame.high * aspect) * this.zoom;
    const high = wide / aspect;
    return { wide, high, x: frame.x + frame.wide / 2 - this.centre[0] * wide, y: frame.y + frame.high / 2 - this.centre[1] * high };
  }

  radiusOf(panel) {
    const { wide, high } = this.boxOf(panel);
    if (panel.image) return wide / panel.columns / 2;
    return Math.min(7, Math.max(1.2, 0.52 * Math.sqrt((wide * high) / panel.values.length / this.zoom)));
  }

  panelAt({ offsetX: x, offsetY: y }) {
    return this.panels.find(({ frame }) => frame && x >= frame.x && x < frame.x + frame.wide && y >= frame.y && y < frame.y + frame.high);
  }

  spotAt(panel, { offsetX, offsetY }) {
    const box = this.boxOf(panel);
    return [(offsetX - box.x) / box.wide, (offsetY - box.y) / box.high];
  }

  markAt(event) {
    const panel = this.panelAt(event);
    if (!panel) return null;
    const [across, down] = this.spotAt(panel, event);
    if (panel.image) {
      const mark = Math.floor(down * panel.rows) * panel.columns + Math.floor(across * panel.columns);
      return across >= 0 && across < 1 && panel.looks[mark] ? { panel, mark } : null;
    }
    const { wide, high } = this.boxOf(panel);
    let [nearest, least] = [null, this.radiusOf(panel) + 4];
    for (let mark = 0; mark < panel.values.length; mark++) {
      const distance = Math.hypot((panel.across[mark] - across) * wide, (panel.down[mark] - down) * high);
      if (distance < least) [nearest, least] = [{ panel, mark }, distance];
    }
    return nearest;
  }

  hover(event) {
    const { tip, stage } = this;
    const found = this.markAt(event);
    tip.hidden = !found;
    if (!found) return;
    tip.textContent = this.worded(found.panel.legend, found.panel.values[found.mark]);
    tip.style.left = `${Math.min(event.offsetX + 14, stage.clientWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${Math.max(0, event.offsetY - tip.offsetHeight - 8)}px`;
  }

  worded({ kind, labels }, value) {
    const { texts } = this;
    if (Number.isNaN(value)) return texts.noValue;
    if (labels) return labels[value];
    if (kind === "share") return `${(100 * value).toFixed(1)}%`;
    if (kind === "change") return texts.points.replace("{change}", `${value > 0 ? "+" : ""}${(100 * value).toFixed(1)}`);
    return value.toLocaleString("en", { maximumSignificantDigits: 6 });
  }

  drag({ offsetX, offsetY }) {
    const { at, centre, panel } = this.press;
    this.press.dragged ||= Math.hypot(offsetX - at[0], offsetY - at[1]) > 4;
    if (!this.press.dragged) return;
    const { wide, high } = this.boxOf(panel);
    this.moveTo([centre[0] - (offsetX - at[0]) / wide, centre[1] - (offsetY - at[1]) / high]);
  }

  zoomBy(factor, about) {
    const zoom = Math.min(MAP_SIZES.mostZoom, Math.max(1, this.zoom * factor));
    const centre = (about ?? this.centre).map((fixed, axis) => fixed + ((this.centre[axis] - fixed) * this.zoom) / zoom);
    this.zoom = zoom;
    this.moveTo(centre);
  }

  moveTo(centre) {
    const edge = 0.5 / this.zoom;
    this.centre = centre.map((along) => Math.min(1 - edge, Math.max(edge, along)));
    this.tip.hidden = true;
    this.draw();
  }

  // Where a mark is in the browser's window. A canvas has no elements to look up.
  locate(number, mark) {
    const [box, corner] = [this.boxOf(this.panels[number]), this.canvas.getBoundingClientRect()];
    const [across, down] = spotOf(this.panels[number], mark);
    return { x: corner.left + box.x + across * box.wide, y: corner.top + box.y + down * box.high };
  }
}
