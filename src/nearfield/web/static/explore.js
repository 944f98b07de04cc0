// The Explore screen's side of the exchange that explore/screen.py describes.
import { listen, send, whenConnected } from "./workbench.js";

const screen = document.getElementById("explore");
const plot = document.getElementById("plot");
const vegaLoaded = import("../vega.js");
// While a slider is dragged, the plot gets a turn this often, in milliseconds.
const PLOT_EVERY = 120;
const REST_AFTER = 250;

const changes = [];
let values = {};
let busy = false, plotStale = false, restStale = false, plottedAt = 0, restTimer;
let view = null, viewShape = "", dragged = null;

function change(action, ...given) {
  const last = changes.at(-1);
  if (action === "move" && last?.action === "move" && last.with[0] === given[0]) changes.pop();
  changes.push({ do: "change", action, with: given });
  advance();
}

function advance() {
  if (busy) return;
  clearTimeout(restTimer);
  const plotIsDue = plotStale && performance.now() - plottedAt > PLOT_EVERY * (screen.dataset.plot === "map" ? 5 : 1);
  if (changes.length && !plotIsDue) ask(changes.shift());
  else if (plotStale) ask({ do: "plot", width: document.getElementById("stage").clientWidth });
  else if (restStale) restTimer = setTimeout(() => { restStale = false; ask({ do: "rest" }); }, REST_AFTER);
  screen.setAttribute("aria-busy", busy || restStale);
}

function ask(request) {
  busy = true;
  send("explore", request);
}

listen("explore", async (reply) => {
  const focused = document.activeElement.closest("[data-do]")?.dataset;
  for (const [place, html] of Object.entries(reply.html)) document.getElementById(place).innerHTML = html;
  if (focused && document.activeElement === document.body) refocus(focused);
  if (reply.values || reply.empty) {
    screen.classList.toggle("empty", Boolean(reply.empty));
    screen.dataset.plot = reply.plot;
    values = reply.values ?? {};
    if (!plotStale) plottedAt = performance.now();
    plotStale = !reply.empty;
    restStale = true;
    showValues();
    screen.dispatchEvent(new Event("numbers"));
  }
  try {
    if ("chart" in reply) await showChart(reply.chart);
  } finally {
    busy = false;
    advance();
  }
});

function refocus(was) {
  const same = (other) => other.dataset.do === was.do && other.dataset.with === was.with;
  const controls = [...screen.querySelectorAll("[data-do]")];
  (controls.find(same) ?? controls.find((other) => other.dataset.do === was.do))?.focus({ preventScroll: true });
}

const scaled = (range, value) => (range.log ? Math.log(Math.max(value, range.low)) : value);

function shareOf(range, value) {
  const [low, high] = [scaled(range, range.low), scaled(range, range.high)];
  return Math.min(Math.max((scaled(range, value) - low) / (high - low), 0), 1);
}

function valueAt(range, share) {
  const [low, high] = [scaled(range, range.low), scaled(range, range.high)];
  const value = range.log ? Math.exp(low + share * (high - low)) : low + share * (high - low);
  return String(Math.min(Math.max(Number(value.toPrecision(4)), range.low), range.high));
}

function showValues() {
  for (const line of screen.querySelectorAll("[data-input]")) {
    const shown = values[line.dataset.input];
    const isAhead = changes.some((pending) => pending.with[0] === line.dataset.input);
    const slider = line.querySelector("[type=range]"), field = line.querySelector(".amount, .level");
    if (!field.dataset.typing) field.value = shown.text;
    if (!slider) continue;
    if (!isAhead && !slider.matches(":active")) slider.value = slider.max * shareOf(shown, shown.value ?? shown.low);
    slider.setAttribute("aria-valuetext", shown.text);
    slider.classList.toggle("gap", shown.value === null);
    const marks = { from: shown.measured[0], to: shown.measured[1], pinned: shown.pinned };
    for (const [name, value] of Object.entries(marks)) {
      slider.style.setProperty(`--${name}`, value === null ? "-10%" : `${100 * shareOf(shown, value)}%`);
    }
  }
}

async function showChart(chart) {
  plotStale = false;
  await vegaLoaded;
  // The traces keep their view, and only their data are replaced.
  const shape = chart?.marks ? `${chart.width} ${chart.height}` : "";
  if (shape && shape === viewShape) {
    for (const { name, values } of chart.data) view.data(name, values);
    await view.runAsync();
  } else {
    view?.finalize();
    view = chart && (await vegaEmbed(plot, chart, { mode: shape ? "vega" : "vega-lite", renderer: "svg", actions: false })).view;
    if (!chart) plot.replaceChildren();
    if (shape) view.addEventListener("pointerdown", (event, item) => { dragged = item?.datum; drag(event); });
  }
  viewShape = shape;
  screen.dispatchEvent(new Event("plotted"));
}

function drag(event) {
  if (!dragged?.input || !event.buttons) return (dragged = null);
  const x = event.clientX - plot.querySelector("svg").getBoundingClientRect().left;
  change("move", dragged.input, valueAt(dragged, Math.min(Math.max((x - dragged.x) / (dragged.x2 - dragged.x), 0), 1)));
}

function act(control, ...more) {
  change(control.dataset.do, ...JSON.parse(control.dataset.with), ...more);
}

screen.addEventListener("input", ({ target }) => {
  if (target.type === "range") act(target, valueAt(values[target.closest("[data-input]").dataset.input], target.value / target.max));
  if (target.matches(".amount")) target.dataset.typing = "yes";
});
screen.addEventListener("change", ({ target }) => {
  delete target.dataset.typing;
  if (!target.dataset.do || target.type === "range") return;
  if (target.dataset.do === "axes") act(target, ...[...screen.querySelectorAll("[data-do=axes]")].map((each) => each.value));
  else act(target, target.type === "checkbox" ? target.checked : target.value);
});
screen.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-do]")) act(target);
  if (target.id === "paste") change("paste", ...["pasted", "pasted-basis"].map((id) => document.getElementById(id).value));
});
// A step of a thousandth would be too slow by keyboard.
screen.addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
  if (event.target.type === "range" && direction) event.target.stepUp(9 * direction);
});
addEventListener("pointermove", drag);
addEventListener("resize", () => { plotStale = !screen.classList.contains("empty"); advance(); });

whenConnected(() => {
  change("begin");
  // From here on, a reload resumes what is on the screen.
  history.replaceState(null, "", "?screen=explore");
});
