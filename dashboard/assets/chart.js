// A Plotly chart that is laid out again for each width, with its download menu.

// Show `data` in `root`, once Plotly has finished `loading`. `askForCsv` has the numbers sent with the next data.
function showChart(root, data, loading, askForCsv) {
  root.view ??= new ChartView(root, data, loading);
  root.view.update(data, askForCsv);
  return () => {
    root.view?.resizing.disconnect();
    if (root.view) globalThis.Plotly?.purge(root.view.plot);
    root.view = undefined;
  };
}

class ChartView {
  constructor(root, data, loading) {
    const plot = element("div", { className: "plot", role: "figure" });
    Object.assign(this, { root, data, loading, plot, numbers: new FigureNumbers() });
    const menu = paperMenu(() => ({ ...this.data, svg: (width) => this.svg(width), csv: () => this.numbers.get() }));
    root.replaceChildren(plot, menu);
    this.resizing = new ResizeObserver(() => requestAnimationFrame(() => this.draw()));
    this.resizing.observe(root);
  }

  update(data, askForCsv) {
    this.data = data;
    this.plot.ariaLabel = data.description;
    this.numbers.update(data.csv, askForCsv);
    this.draw();
  }

  async draw() {
    const { root, plot, data: { figure }, root: { clientWidth: width } } = this;
    if (width < 100 || (this.drawn?.figure === figure && this.drawn.width === width)) return;
    const drawn = (this.drawn = { figure, width });
    const style = getComputedStyle(root);
    const fitted = fitChart(figure, width, { font: style.fontFamily, ink: style.color });
    plot.style.height = `${fitted.layout.height}px`;
    await this.loading;
    if (drawn !== this.drawn || root.view !== this) return;
    // Not `react`, which leaves a legend where the last layout had it.
    await Plotly.newPlot(plot, { ...fitted, config: { displayModeBar: false, showTips: false } });
    root.dataset.width = width;
  }

  async svg(room) {
    await this.loading;
    const figure = fitChart(this.data.figure, Math.round(room), PAPER);
    const { width, height } = figure.layout;
    const svg = await Plotly.toImage(figure, { format: "svg", width, height, imageDataOnly: true });
    return svg.replaceAll("<image ", '<image image-rendering="optimizeSpeed" ');  // Cells keep sharp edges.
  }
}
