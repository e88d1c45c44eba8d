// The simple view. Its controls are the browser's own, and are changed in place, so that focus stays where it was.

const MOST_BUTTONS = 9; // A variable with more options than this gets a list.

const paragraphs = (lines) => lines.map((line) => element("p", {}, line));
const asPercent = (share) => `${100 * share}%`;

class SimpleView {
  constructor(root) {
    this.root = root;
    this.waiting = []; // Events that Python has not handled yet. Quick clicks can overtake one another.
    this.drawn = {};
    this.part(".restart").onclick = () => this.tell({ restart: true });
    // Whatever takes the focus is scrolled to below the pinned answer.
    const pinned = this.part(".pinned");
    new ResizeObserver(() => root.style.setProperty("--pinned", `${pinned.offsetHeight}px`)).observe(pinned);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  tell(event) {
    this.last = Math.max(Date.now(), (this.last ?? 0) + 1);
    this.waiting.push([this.last, event]);
    this.part(".answer").ariaBusy = true;
    this.send([...this.waiting]);
  }

  // Drawing only what has changed also keeps a screen reader from repeating itself.
  ifChanged(name, content, draw) {
    const written = JSON.stringify(content);
    if (this.drawn[name] !== written) draw();
    this.drawn[name] = written;
  }

  update(data, send) {
    this.send = send;
    this.waiting = this.waiting.filter(([number]) => number > data.handled);
    if (this.waiting.length) return;
    const focused = this.root.getRootNode().activeElement;
    this.ifChanged("texts", data.texts, () => this.showTexts(data.texts));
    this.ifChanged("answer", [data.title, data.question, data.answer], () => this.showAnswer(data));
    this.part(".answer").ariaBusy = false;
    this.showScenarios(data.scenarios);
    this.ifChanged("others", data.others, () => this.showOthers(data.others));
    this.showControls(data.controls);
    if (focused && !focused.isConnected) this.part(".restart").focus({ preventScroll: true });
  }

  showTexts(texts) {
    for (const place of this.root.querySelectorAll("[data-text]")) place.textContent = texts[place.dataset.text];
    this.part(".answer").ariaLabel = texts.answer;
  }

  showAnswer({ title, question, answer }) {
    this.root.classList.toggle("untitled", !title);
    this.part(".title").textContent = title || question;
    this.part(".question").textContent = question;
    this.part(".figure").textContent = answer.figure;
    this.part(".remarks").replaceChildren(...paragraphs(answer.remarks));
    this.part(".cautions").replaceChildren(...paragraphs(answer.cautions));
    this.part(".basis").textContent = answer.cautions.length ? "" : answer.basis;
    this.part(".sentences").replaceChildren(...paragraphs(answer.details));
    this.part(".details").hidden = !answer.details.length;
    this.part(".reading").hidden = this.part(".gauge").hidden = answer.chance === null;

    const [low, high] = answer.interval ?? [0, 0];
    this.part(".chance").style.width = asPercent(answer.chance);
    Object.assign(this.part(".interval").style, { left: asPercent(low), width: asPercent(high - low) });
    this.part(".interval").hidden = !answer.interval;
    this.part(".before").style.left = asPercent(answer.before);
    this.part(".before").hidden = answer.before === null;
  }

  showScenarios(scenarios) {
    const row = this.part(".scenarios .buttons");
    const names = scenarios.map(({ name }) => name);
    const button = (name) => element("button", { type: "button", onclick: () => this.tell({ scenario: name }) }, name);
    this.ifChanged("scenarios", names, () => row.replaceChildren(...names.map(button)));
    scenarios.forEach(({ open }, place) => (row.children[place].ariaCurrent = open));
    this.part(".scenarios").hidden = !names.length;
  }

  showOthers(others) {
    const button = ({ name, label, action }) =>
      element("button", { type: "button", ariaLabel: action, onclick: () => this.tell({ variable: name }) }, label);
    this.part(".others .buttons").replaceChildren(...others.map(button));
    this.part(".others").hidden = !others.length;
  }

  showControls(controls) {
    const grid = this.part(".controls");
    controls.forEach(({ chosen, ...control }, place) => {
      this.ifChanged(`control ${place}`, control, () => {
        const made = control.options.length > MOST_BUTTONS ? this.list(control, place) : this.radios(control, place);
        if (grid.children[place]) grid.children[place].replaceWith(made);
        else grid.append(made);
      });
      const shown = grid.children[place];
      shown.querySelectorAll("input").forEach((radio, option) => (radio.checked = option === chosen));
      shown.querySelectorAll("select").forEach((list) => (list.selectedIndex = chosen ?? -1));
    });
    while (grid.children.length > controls.length) {
      grid.lastChild.remove();
      delete this.drawn[`control ${grid.children.length}`];
    }
  }

  radios({ label, options, events }, place) {
    const radio = (text, option) => {
      const onchange = () => this.tell(events[option]);
      const input = element("input", { type: "radio", name: `control_${place}`, onchange });
      const blank = events[option].state === null;
      return element("label", { className: blank ? "any" : "" }, input, element("span", {}, text));
    };
    const row = element("div", { className: "buttons" }, ...options.map(radio));
    return element("fieldset", { className: "control" }, element("legend", {}, label), row);
  }

  list({ label, options, events }, place) {
    const id = `control_${place}`;
    const list = element("select", { id }, ...options.map((text) => element("option", {}, text)));
    list.onchange = () => this.tell(events[list.selectedIndex]);
    return element("div", { className: "control" }, element("label", { htmlFor: id }, label), list);
  }
}

export default ({ data, parentElement, setTriggerValue }) => {
  const root = parentElement.querySelector(".bs-simple");
  root.view ??= new SimpleView(root);
  root.view.update(data, (events) => setTriggerValue("events", events));
};
