// Stands in for a canvas's 2D context, as far as the map uses one, and writes SVG.

class SvgContext {
  constructor(width, height) {
    this.svg = this.parent = this.make("svg", { viewBox: `0 0 ${width} ${height}` });
    this.ruler = new OffscreenCanvas(1, 1).getContext("2d");
    this.named = 0;
  }

  make(tag, attributes, parent) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value.toFixed?.(2) ?? value);
    parent?.append(made);
    return made;
  }

  // Editors do not all read a colour with its opacity, so the two are written apart.
  paint(colourName, opacityName, colour) {
    if (colour.url) return { [colourName]: colour.url };
    this.ruler.fillStyle = colour;
    const channels = this.ruler.fillStyle.match(/^rgba\((.*), (.*)\)$/);
    return channels ? { [colourName]: `rgb(${channels[1]})`, [opacityName]: channels[2] } : { [colourName]: this.ruler.fillStyle };
  }

  get filling() {
    return this.paint("fill", "fill-opacity", this.fillStyle);
  }

  measureText(text) {
    this.ruler.font = this.font;
    return this.ruler.measureText(text);
  }

  fillText(text, x, y, mostWidth = Infinity) {
    const [, weight, size, family] = this.font.match(/(\d+) ([\d.]+)px (.*)/);
    const look = { "font-weight": weight, "font-size": size, "font-family": family, ...this.filling };
    if (this.textAlign === "center") look["text-anchor"] = "middle";
    if (this.measureText(text).width > mostWidth) Object.assign(look, { textLength: mostWidth, lengthAdjust: "spacingAndGlyphs" });
    this.make("text", { x, y: y + 0.35 * size, ...look }, this.parent).textContent = text;
  }

  fillRect(x, y, width, height) {
    this.make("rect", { x, y, width, height, ...this.filling }, this.parent);
  }

  createLinearGradient() {  // From left to right.
    const id = `part${++this.named}`;
    const gradient = this.make("linearGradient", { id }, this.svg);
    const addColorStop = (offset, colour) => this.make("stop", { offset, ...this.paint("stop-color", "stop-opacity", colour) }, gradient);
    return { url: `url(#${id})`, addColorStop };
  }

  // Readers of SVG may blur an image that they enlarge, so it is enlarged here to the resolution of print.
  drawImage(image, x, y, width, height) {
    const times = Math.ceil((width * PAPER.dpi) / 25.4 / PAPER.pixelsPerMm / image.width);
    const large = element("canvas", { width: image.width * times, height: image.height * times });
    Object.assign(large.getContext("2d"), { imageSmoothingEnabled: false }).drawImage(image, 0, 0, large.width, large.height);
    const made = this.make("image", { x, y, width, height, preserveAspectRatio: "none" }, this.parent);
    made.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", large.toDataURL());
  }

  beginPath() {}

  rect(x, y, width, height) {
    this.shape = ["rect", { x, y, width, height }];
  }

  arc(cx, cy, r) {  // A whole circle.
    this.shape = ["circle", { cx, cy, r }];
  }

  fill() {
    this.make(this.shape[0], { ...this.shape[1], ...this.filling }, this.parent);
  }

  stroke() {
    this.make(this.shape[0], { ...this.shape[1], fill: "none", stroke: this.strokeStyle, "stroke-width": this.lineWidth }, this.parent);
  }

  save() {}

  clip() {
    const id = `part${++this.named}`;
    this.make(...this.shape, this.make("clipPath", { id }, this.svg));
    this.parent = this.make("g", { "clip-path": `url(#${id})` }, this.svg);
  }

  restore() {
    this.parent = this.svg;
  }

  toString() {
    return new XMLSerializer().serializeToString(this.svg);
  }
}
