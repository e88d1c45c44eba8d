// Two pens with the same strokes: one paints on a canvas, and one writes SVG. Names are only ever given as text.

const probe = document.createElement("canvas").getContext("2d");

function textWidth(font, text, { size, weight = 400 }) {
  probe.font = `${weight} ${size}px ${font}`;
  return probe.measureText(text).width;
}

class CanvasPen {
  constructor(ctx, font) {
    Object.assign(this, { ctx, font });
  }

  // `radii` are of the upper corners and the lower.
  box({ left, top, width, height }, [upper, lower = upper], style) {
    const path = new Path2D();
    path.roundRect(left, top, width, height, [upper, upper, lower, lower]);
    this.path(path, style);
  }

  path(path, { fill, stroke, width = 1, dashes = [], alpha = 1 }) {
    const { ctx } = this;
    const traced = typeof path === "string" ? new Path2D(path) : path;
    Object.assign(ctx, { globalAlpha: alpha, fillStyle: fill, strokeStyle: stroke, lineWidth: width, lineJoin: "round" });
    ctx.setLineDash(dashes);
    if (fill) ctx.fill(traced);
    if (stroke) ctx.stroke(traced);
  }

  // A text that is wider than its `room` is squeezed.
  text(text, x, y, { size, weight = 400, align = "left", colour, room }) {
    const font = `${weight} ${size}px ${this.font}`;
    Object.assign(this.ctx, { globalAlpha: 1, font, textAlign: align, textBaseline: "middle", fillStyle: colour });
    this.ctx.fillText(text, x, y, room);
  }
}

class SvgPen {
  constructor(font) {
    this.font = font;
    this.svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    this.svg.setAttribute("font-family", font);
  }

  add(tag, attributes) {
    const made = this.svg.appendChild(document.createElementNS(this.svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== undefined) made.setAttribute(name, typeof value === "number" ? +value.toFixed(2) : value);
    }
    return made;
  }

  box({ left, top, width, height }, radii, style) {
    const [upper, lower = upper] = radii.map((radius) => Math.min(radius, width / 2));
    const corner = (radius, x, y) => `a${radius} ${radius} 0 0 1 ${x * radius} ${y * radius}`;
    const [right, bottom] = [left + width, top + height];
    const above = `M${left} ${top + upper}${corner(upper, 1, -1)}H${right - upper}${corner(upper, 1, 1)}`;
    this.path(`${above}V${bottom - lower}${corner(lower, -1, 1)}H${left + lower}${corner(lower, -1, -1)}Z`, style);
  }

  path(d, { fill = "none", stroke, width, dashes, alpha }) {
    this.add("path", { d, fill, stroke, "stroke-width": width, "stroke-dasharray": dashes?.join(" ") || undefined, opacity: alpha });
  }

  // Not every program knows `dominant-baseline`, so the text is lowered by hand.
  text(text, x, y, { size, weight = 400, align = "left", colour, room = Infinity }) {
    const anchor = { left: "start", center: "middle", right: "end" }[align];
    const squeezed = size * Math.min(1, room / textWidth(this.font, text, { size, weight }));
    const style = { "font-size": squeezed, "font-weight": weight, "text-anchor": anchor, fill: colour };
    this.add("text", { x, y: y + 0.35 * squeezed, ...style }).textContent = text;
  }
}
