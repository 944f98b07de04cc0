// What every screen shares: the socket, uploads, forms and the grid.

export const send = (name, value) => Shiny.setInputValue(name, value, { priority: "event" });
// Shiny awaits a handler, and would hold back the next message meanwhile.
export const listen = (name, handle) => Shiny.addCustomMessageHandler(name, (message) => void handle(message));
export const whenConnected = (start) => Shiny.initializedPromise.then(start);

function alarm(text) {
  document.getElementById("alarm").textContent = text;
}

document.documentElement.lang = "en";

// The cookie has the token now, so it need not stand in the address for others to read.
const here = new URL(location);
if (here.searchParams.has("token")) {
  here.searchParams.delete("token");
  history.replaceState(null, "", here);
}

let leaving = false;
addEventListener("beforeunload", (event) => { leaving = !document.activeElement.matches("a[href^=download]"); });
addEventListener("pageshow", (event) => event.persisted && location.reload());
$(document).on("shiny:disconnected", () => {
  if (!leaving) alarm("This page has lost the workbench. Reload it; if that fails, run nearfield open again. Saved work is safe.");
});
listen("address", ({ to, go }) => (go ? location.assign(to) : history.replaceState(null, "", to)));

async function upload(file, purpose) {
  alarm("");
  document.body.classList.add("uploading");
  try {
    const response = await fetch(`upload?${new URLSearchParams({ name: file.name })}`, { method: "PUT", body: file });
    if (!response.ok) return alarm(await response.text());
    const { name } = await response.json();
    const field = document.querySelector(`form [name="${purpose}"]`);
    if (!field) return location.assign(`?${new URLSearchParams(/\.(toml|nearfield)$/i.test(name) ? {} : { screen: "study", table: name })}`);
    if (field.options) field.add(new Option(name, name, true, true));
    else field.value = name;
    field.dispatchEvent(new Event("change", { bubbles: true }));
  } catch {
    alarm(`${file.name} could not be added. It may be over the limit on size.`);
  } finally {
    document.body.classList.remove("uploading");
  }
}

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  const chooser = event.target.closest?.(".field")?.querySelector("[data-upload]") ?? document.querySelector("[data-upload]");
  upload(file, chooser?.dataset.upload);
});

function entriesOf(form) {
  const entries = {};
  for (const [name, value] of new FormData(form)) (entries[name] ??= []).push(value);
  return entries;
}

// The nearest elements below one that match, with none of their own descendants.
function below(element, selector) {
  return [...element.children].flatMap((child) => (child.matches(selector) ? [child] : below(child, selector)));
}

function treeOf(node) {
  const kind = node.dataset.node;
  if (kind === "list") return { list: below(node, "[data-node]").map(treeOf) };
  if (kind !== "table") return { kind, text: node.value };
  const entry = (element) => {
    const typed = element.querySelector(":scope > .key");
    return [typed ? typed.value : element.dataset.key, treeOf(element.querySelector("[data-node]")), Boolean(typed)];
  };
  return { table: below(node, "[data-key]").map(entry) };
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target, settings = form.querySelector("[data-node]");
  whenConnected(() => send(form.dataset.send, { entries: entriesOf(form), settings: settings && treeOf(settings) }));
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.upload) {
    if (target.files.length) upload(target.files[0], target.dataset.upload);
    target.value = "";
  } else if ("reopens" in target.dataset) {
    const query = new URLSearchParams(new FormData(target.form));
    for (const name of ["screen", "command"]) query.set(name, new URL(location).searchParams.get(name) ?? "");
    location.assign(`?${query}`);
  } else if (target.form?.dataset.changes) {
    send(target.form.dataset.changes, { entries: entriesOf(target.form) });
  } else if (target.dataset.edit) {
    const cell = target.closest("td, th"), head = cell.closest("table").rows[0].cells[cell.cellIndex];
    send("edited", { what: target.dataset.edit, column: head.dataset.column, row: cell.parentElement.dataset.row, value: target.value });
  }
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.send) send(button.dataset.send, button.value);
  if (button?.matches(".drops")) button.parentElement.remove();
  if (button?.matches(".add")) {
    const template = button.previousElementSibling;
    template.before(template.content.cloneNode(true));
    template.previousElementSibling.querySelector("input")?.focus();
  }
});

document.addEventListener("dblclick", ({ target }) => {
  if (!target.matches(".cells td") || target.firstElementChild) return;
  const field = Object.assign(document.createElement("input"), { value: target.textContent });
  field.dataset.edit = "cell";
  target.replaceChildren(field);
  field.select();
});

// A redrawn grid keeps its place and the keyboard's focus, unless it has a fault to show.
$(document).on("shiny:value", "#as_read", () => {
  const { scrollLeft = 0, scrollTop = 0 } = document.querySelector(".cells") ?? {};
  const focused = document.activeElement.closest(".cells [aria-label]")?.getAttribute("aria-label");
  setTimeout(() => {
    document.querySelector(".cells")?.scrollTo(scrollLeft, scrollTop);
    if (focused) document.querySelector(`.cells [aria-label="${CSS.escape(focused)}"]`)?.focus();
    document.querySelector(".cells .faulty")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, 50);
});
