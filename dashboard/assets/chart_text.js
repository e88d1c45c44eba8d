// Measuring and wrapping text that is marked up for Plotly, with its tags and entities.

const TEXT_UNITS = /<[^>]*>|&#?\w+;|[^]/gu;
const WIDE_LETTER = /[\u2E80-\uA4CF\uAC00-\uD7AF\uF900-\uFAFF\uFF00-\uFF60]/;
const NEVER_FIRST = /[，。、；：？！）》」』”]/;
const ENTITIES = { "&nbsp;": " ", "&lt;": "<", "&gt;": ">", "&amp;": "&" };

class Ruler {
  constructor(font, size, bold = false) {
    Object.assign(this, { font, size, bold, ctx: new OffscreenCanvas(1, 1).getContext("2d") });
  }

  // The letters, entities and tags of a line, each with its width.
  units(line) {
    this.ctx.font = `${this.bold || line.includes("<b>") ? 700 : 400} ${this.size}px ${this.font}`;
    return (line.match(TEXT_UNITS) ?? []).map((text) => {
      if (text[0] === "<") return { text, width: 0 };
      return { text, width: this.ctx.measureText(ENTITIES[text] ?? (text[0] === "&" ? "{" : text)).width };
    });
  }

  width(text) {
    return Math.max(...text.split("<br>").map((line) => widthOf(this.units(line))));
  }

  widest(texts) {
    return Math.max(0, ...texts.map((text) => this.width(text)));
  }

  // The least room into which the texts wrap with no word broken.
  longestWord(texts) {
    const words = texts.flatMap((text) => text.split("<br>")).flatMap((line) => wordsOf(this.units(line)));
    return Math.max(0, ...words.map(widthOf));
  }

  // Each line of `text` in at most `mostLines` of `room` pixels. Too long a text loses its middle.
  wrap(text, room, mostLines) {
    const wrapped = text.split("<br>").flatMap((line) => {
      const units = this.units(line);
      const lines = linesOf(units, room);
      if (lines.length <= mostLines) return evened(units, lines.length, room) ?? lines;
      const rest = lines.splice(mostLines - 1).flat();
      return [...lines, elided(rest, room - this.size, mostLines === 1 ? room / 2 : 0)];
    });
    return wrapped.map((line) => line.map((unit) => unit.text).join("").trim()).join("<br>");
  }
}

function widthOf(units) {
  const end = units.findLastIndex((unit) => unit.text !== " ") + 1;
  return units.slice(0, end).reduce((sum, unit) => sum + unit.width, 0);
}

function lineCount(texts) {
  return Math.max(1, ...texts.map((text) => text.split("<br>").length));
}

function wordsOf(units) {
  const words = [[]];
  units.forEach((unit, at) => {
    words.at(-1).push(unit);
    const next = units[at + 1]?.text ?? " ";
    const hyphen = unit.text === "-" && /^\p{L}/u.test(next);  // A minus sign stays with its number.
    const ends = hyphen || /^[ _/]$/.test(unit.text) || WIDE_LETTER.test(unit.text) || WIDE_LETTER.test(next);
    if (ends && next !== " " && !NEVER_FIRST.test(next)) words.push([]);
  });
  return words;
}

function linesOf(units, room) {
  const pieces = wordsOf(units).flatMap((word) => (widthOf(word) > room ? word.map((unit) => [unit]) : [word]));
  const lines = [[]];
  for (const piece of pieces) {
    if (widthOf(lines.at(-1)) && widthOf(piece) && widthOf([...lines.at(-1), ...piece]) > room) lines.push([]);
    lines.at(-1).push(...piece);
  }
  return lines;
}

// As many lines in less room, if there are such, so that the last is not a stray letter or word.
function evened(units, count, room) {
  if (count === 1) return undefined;
  for (let less = Math.max(widthOf(units) / count, ...wordsOf(units).map(widthOf)); less < room; less += 12) {
    const lines = linesOf(units, less);
    if (lines.length === count) return lines;
  }
}

// The first `headRoom` pixels, an ellipsis, and as much of the end as fits. Tags stay, so that each is closed.
function elided(units, room, headRoom) {
  let [from, to, used] = [0, units.length, 0];
  while (from < to && used + units[from].width <= headRoom) used += units[from++].width;
  while (to > from && used + units[to - 1].width <= room) used += units[--to].width;
  if (from === to) return units;
  const tags = units.slice(from, to).filter((unit) => unit.text[0] === "<");
  return [...units.slice(0, from), { text: "…" }, ...tags, ...units.slice(to)];
}
