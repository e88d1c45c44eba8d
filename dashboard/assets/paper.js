// Figures for a paper: a download menu, and SVG and PNG files of a known size in print. All is made in the browser.

const PAPER = {
  dpi: 300,
  pixelsPerMm: 4.6,  // At this, text of 13 px is 8 pt.
  widths: { page: 170, column: 85 },  // Millimetres.
  mostPixels: 30000,  // On a side. Browsers refuse a larger canvas.
  ink: "#1B2533",
  font: "Arial, Helvetica, 'Liberation Sans', 'Microsoft YaHei', 'PingFang SC', 'Noto Sans CJK SC', sans-serif",
};
const PAPER_STYLE = `
.bs-paper > button {
  display: grid; place-items: center; width: 28px; min-width: 0; height: 28px; padding: 0; border: 0; border-radius: 6px;
  color: inherit; background: none; opacity: 0.65; cursor: pointer;
}
.bs-paper > button:is(:hover, :focus-visible) { opacity: 1; background: #8792A226; }
.bs-paper [popover] {
  position: fixed; inset: auto; width: max-content; max-width: 90vw; margin: 0; padding: 6px; font-size: 14px;
  border: 1px solid #8792A266; border-radius: 8px; box-shadow: 0 4px 16px #0003;
  color: var(--st-text-color, ${PAPER.ink}); background: var(--st-background-color, white);
}
.bs-paper [popover] :is(button, label, p) {
  display: flex; align-items: center; gap: 8px; box-sizing: border-box; width: 100%; height: auto; min-height: 32px;
  margin: 0; padding: 0 10px; border: 0; border-radius: 6px; font: inherit; color: inherit; background: none; cursor: pointer;
}
.bs-paper [popover] :is(button, label):hover { background: #8792A226; }
.bs-paper [popover] p { max-width: 260px; cursor: auto; color: #D55E00; }
.bs-paper [popover] p:empty { display: none; }
.bs-paper input { width: auto; height: auto; margin: 0; }
.bs-paper form { margin-bottom: 4px; padding-bottom: 4px; border-bottom: 1px solid #8792A244; }
@media print { .bs-paper { display: none; } }`;
const PAPER_ICON = `<svg width="16" height="16" viewBox="0 0 16 16" fill="none" stroke="currentColor" stroke-width="1.5"
  aria-hidden="true"><path d="M8 1.5v9M4.5 7 8 10.5 11.5 7M2 11v3h12v-3"/></svg>`;

// A button that opens the menu. `figure()` gives { texts, name, svg, csv, widths, leastWidth }, anew at each opening.
// `svg(width)` gives the image laid out for that many pixels, and `csv()`, if there is one, the text of its numbers.
function paperMenu(figure) {
  const [root, menu] = [element("span", { className: "bs-paper" }), element("div", { popover: "auto" })];
  const title = figure().texts.download;
  const opener = element("button", { type: "button", title, ariaLabel: title, innerHTML: PAPER_ICON, popoverTargetElement: menu });
  let size = "page";

  function fill({ texts, name, svg, csv, widths = true, leastWidth = 0 }) {
    const [sizes, fault] = [element("form"), element("p", { role: "alert" })];
    for (const own of Object.keys(PAPER.widths)) {
      const label = element("label", { textContent: texts[own].replace("{width}", PAPER.widths[own]) });
      label.prepend(element("input", { type: "radio", name: "size", checked: own === size, onchange: () => (size = own) }));
      sizes.append(label);
    }
    const item = (textContent, save) => {
      const onclick = () => save().then(() => menu.hidePopover(), () => (fault.textContent = texts.failed));
      return element("button", { type: "button", textContent, onclick });
    };
    const image = (save) => async () => {
      const millimetres = Math.max(PAPER.widths[size], leastWidth);
      await save(await svg(millimetres * PAPER.pixelsPerMm), name, millimetres);
    };
    menu.replaceChildren(item(texts.png, image(savePng)), item(texts.svg, image(saveSvg)), fault);
    if (widths) menu.prepend(sizes);
    if (csv) fault.before(item(texts.csv, async () => saveFile(await csv(), `${name}.csv`, "text/csv")));
  }

  menu.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    fill(figure());
    const { top, bottom, right } = opener.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    const below = bottom < clientHeight / 2;
    menu.style.right = `${Math.max(4, Math.min(clientWidth - right, clientWidth - 260))}px`;
    Object.assign(menu.style, { top: below ? `${bottom}px` : "", bottom: below ? "" : `${clientHeight - top}px` });
  });
  root.append(element("style", { textContent: PAPER_STYLE }), opener, menu);
  return root;
}

function saveFile(content, name, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// The image on white, `width` across in `unit`, and as high as its view box makes it.
function sizedSvg(text, width, unit) {
  const legal = text.replace(/[\0-\x08\x0B\x0C\x0E-\x1F\uFFFE\uFFFF]/g, "");  // XML cannot hold these.
  const svg = new DOMParser().parseFromString(legal, "image/svg+xml").documentElement;
  const { x, y, width: wide, height: high } = svg.viewBox.baseVal;
  const height = (width * high) / wide;
  const ground = document.createElementNS(svg.namespaceURI, "rect");
  Object.entries({ x, y, width: wide, height: high, fill: "white" }).forEach((pair) => ground.setAttribute(...pair));
  svg.prepend(ground);
  svg.removeAttribute("style");
  svg.setAttribute("width", `${width}${unit}`);
  svg.setAttribute("height", `${height.toFixed(2)}${unit}`);
  return { text: `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(svg)}`, height };
}

function saveSvg(text, name, millimetres) {
  saveFile(sizedSvg(text, millimetres, "mm").text, `${name}.svg`, "image/svg+xml");
}

async function savePng(text, name, millimetres) {
  const width = Math.round((millimetres / 25.4) * PAPER.dpi);
  const sized = sizedSvg(text, width, "");
  if (sized.height > PAPER.mostPixels) throw new RangeError("The image is too tall.");
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(sized.text)}` });
  await image.decode();
  const canvas = element("canvas", { width, height: Math.round(sized.height) });
  const ctx = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  ctx.fillRect(0, 0, canvas.width, canvas.height);
  ctx.drawImage(image, 0, 0);
  const png = await new Promise((done) => canvas.toBlob(done));
  saveFile(withResolution(await png.arrayBuffer()), `${name}.png`, "image/png");
}

// A canvas writes no resolution, or the screen's. A PNG is a signature and then chunks: length, name, data, checksum.
function withResolution(png) {
  const resolution = new Uint8Array(21);
  const fields = new DataView(resolution.buffer);
  const perMetre = Math.round(PAPER.dpi / 0.0254);
  fields.setUint32(0, 9);
  resolution.set(new TextEncoder().encode("pHYs"), 4);
  fields.setUint32(8, perMetre);
  fields.setUint32(12, perMetre);
  fields.setUint8(16, 1);  // The unit is the metre.
  fields.setUint32(17, crc32(resolution.subarray(4, 17)));
  const parts = [png.slice(0, 8)];
  for (let start = 8, end; start < png.byteLength; start = end) {
    end = start + 12 + new DataView(png).getUint32(start);
    const name = new TextDecoder().decode(png.slice(start + 4, start + 8));
    if (name !== "pHYs") parts.push(png.slice(start, end));
    if (name === "IHDR") parts.push(resolution);
  }
  return new Blob(parts);
}

function crc32(bytes) {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = sum & 1 ? (sum >>> 1) ^ 0xedb88320 : sum >>> 1;
  }
  return ~sum >>> 0;
}

// A figure's CSV, which a saved page holds, and a live one asks its server for.
class FigureNumbers {
  update(csv, ask) {
    Object.assign(this, { csv, ask });
    if (csv) this.arrived?.(csv);
  }

  get() {
    return this.csv ?? new Promise((arrived) => Object.assign(this, { arrived }).ask());
  }
}
