// @ts-check
// Opens the answers behind a row, steps through the rows that match, and prints them.

const dialog = /** @type {HTMLDialogElement} */ (byId("answers"));
const modelPicker = /** @type {HTMLSelectElement} */ (byId("answers-model"));
const roundPicker = /** @type {HTMLSelectElement} */ (byId("answers-round"));
/** The most tasks whose answers are printed. */
const printedTasks = 10;

/** @type {{list: TaskList, row: Row, cells: Cell[]}} */
let viewed;
/** The arm that a phone shows, and the one that stands beside the newest on a wide screen. */
let tab = "after";
let rival = "before";

/** @param {HTMLElement} button */
const cellOf = (button) => book.cells[Number(button.getAttribute("value"))];

/**
 * Returns the button of a row that shows why it passed the filter, on the given model if that will do.
 * @param {Row} row
 * @param {string} [model]
 */
function tellingButton(row, model) {
  const buttons = all(row.element, "button");
  const having = (/** @type {string} */ mark) => buttons.filter((button) => button.dataset.marks?.split(" ").includes(mark));
  const matching = having(chosenFilter());
  const worst = [...having("worse"), ...having("failing"), ...having("changed")].find((button) => matching.includes(button));
  return matching.find((button) => cellOf(button).model === model) ?? worst ?? matching[0] ?? buttons[0];
}

/** @param {Task | undefined} task */
const taskTexts = (task) => (task?.texts ?? []).map(({ title, text }, i) => fold(title, rawText(text), i === 0));

/**
 * @param {TaskList} list
 * @param {Row} row
 * @param {HTMLElement} button
 */
function showRow(list, row, button) {
  const cell = cellOf(button);
  viewed = { list, row, cells: cellsOfTask[cell.task].filter(({ grid }) => grid === cell.grid) };
  const place = list.matching.indexOf(row);
  byId("answers-task").textContent = row.check === undefined ? row.name : row.label;
  byId("answers-place").textContent = `${list.stage} · ${list.noun} ${place + 1} of ${list.matching.length}`;
  byId("answers-previous").ariaDisabled = String(place === 0);
  byId("answers-next").ariaDisabled = String(place === list.matching.length - 1);
  byId("answers-texts").replaceChildren(...taskTexts(book.tasks[cell.task]));
  modelPicker.replaceChildren(...viewed.cells.map((other) => new Option(other.model, "", false, other === cell)));
  showCell();
  dialog.scrollTop = 0;
}

function showCell() {
  const { rounds, total } = viewed.cells[modelPicker.selectedIndex];
  const listed = rounds ?? [];
  const { check } = viewed.row;
  roundPicker.replaceChildren(...listed.map((trials) => new Option(`${trials[0].round}: ${trials.map(outcome).join(" → ")}`)));
  if (check !== undefined) roundPicker.selectedIndex = Math.max(0, listed.findIndex((trials) => trials.at(-1)?.detail?.checks?.[check]?.result === "failed"));
  byId("answers-count").textContent = `${listed.length < total ? `${listed.length} of ${total} listed` : `${total} in all`}, those that differ first`;
  byId("answers-picker").hidden = total === 1;
  showRound();
}

function showRound() {
  const cell = viewed.cells[modelPicker.selectedIndex];
  const trials = cell.rounds?.[roundPicker.selectedIndex] ?? [];
  const pair = trials.length > 2 ? trials.filter(({ arm }) => arm === rival || arm === "after") : trials;
  const chosen = pair.find(({ arm }) => arm === tab) ?? pair.at(-1);
  for (const button of all(byId("answers-tabs"), "button")) {
    const trial = trials.find(({ arm }) => arm === button.dataset.arm);
    button.hidden = !trial;
    button.ariaPressed = String(trial === chosen);
    button.classList.toggle("paired", Boolean(trial && pair.includes(trial)));
    if (trial) button.replaceChildren(`${book.arms[trial.arm]} `, element("b", `result ${trial.result}`, trial.result));
  }
  byId("answers-tabs").dataset.arms = String(trials.length);
  const columns = pair.map((trial) => armColumn(trial, book.tasks[cell.task]));
  columns.forEach((column, i) => column.classList.toggle("chosen", pair[i] === chosen));
  byId("answers-arms").replaceChildren(...columns);
  byId("answers-note").textContent = trials.length === 0 ? "These answers were left out to keep this page small." : field("differences").checked ? markDifferences(columns) : "";
}

/** @param {number} by */
function step(by) {
  const { list, row, cells } = viewed;
  const next = list.matching[list.matching.indexOf(row) + by];
  if (!next) return;
  showRow(list, next, tellingButton(next, cells[modelPicker.selectedIndex].model));
}

/** @param {HTMLSelectElement} picker */
function cycle(picker) {
  picker.selectedIndex = (picker.selectedIndex + 1) % picker.length;
  picker.dispatchEvent(new Event("change"));
}

/** @type {Record<string, (() => void) | undefined>} */
const keys = {
  j: () => step(1), k: () => step(-1), m: () => cycle(modelPicker), n: () => cycle(roundPicker),
  r: () => byId("raw").click(), d: () => byId("differences").click(),
};

for (const list of lists) {
  list.box.querySelector("tbody")?.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("button");
    const row = button && list.rows.find(({ element }) => element.contains(button));
    if (!button || !row) return;
    showRow(list, row, button);
    dialog.showModal();
    dialog.scrollTop = 0;
  });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === byId("search")) return;
  if (dialog.open && keys[event.key]) {
    event.preventDefault();
    keys[event.key]?.();
    // A fold that had the focus may have been drawn anew.
    if (!dialog.contains(document.activeElement)) byId("answers-next").focus();
  } else if (!dialog.open && event.key === "/" && lists.length > 0) {
    event.preventDefault();
    byId("search").focus();
  } else if (!dialog.open && event.key === "j") {
    const first = lists.find((list) => list.matching.length > 0)?.matching[0];
    if (first) tellingButton(first)?.click();
  }
});

// The focus goes to the row that was read last, which may not be the one that was opened.
dialog.addEventListener("close", () => {
  const { list, row, cells } = viewed;
  list.open = Math.max(list.open, list.matching.indexOf(row) + 1);
  drawList(list);
  const buttons = all(row.element, "button");
  (buttons.find((button) => cellOf(button) === cells[modelPicker.selectedIndex]) ?? buttons[0]).focus();
});
for (const button of all(byId("answers-tabs"), "button")) {
  button.onclick = () => {
    tab = button.dataset.arm ?? "";
    if (tab !== "after") rival = tab;
    showRound();
  };
}
modelPicker.onchange = showCell;
roundPicker.onchange = byId("raw").onchange = byId("differences").onchange = showRound;
byId("answers-previous").onclick = () => step(-1);
byId("answers-next").onclick = () => step(1);
byId("answers-close").onclick = () => dialog.close();

/** Returns one pair of answers for each task that matches. */
function printedAnswers() {
  const rows = lists.flatMap((list) => (list.noun === "task" && book.cells.length > 0 ? list.matching.map((row) => ({ list, row })) : []));
  if (rows.length === 0) return [];
  const pairs = rows.slice(0, printedTasks).map(({ list, row }) => {
    const cell = cellOf(tellingButton(row));
    const task = book.tasks[cell.task];
    const columns = (cell.rounds?.[0] ?? []).slice(-2).map((trial) => armColumn(trial, task));
    if (field("differences").checked) markDifferences(columns);
    return element("section", "", element("h3", "", `${row.name} · ${cell.model} · ${list.stage}`), ...taskTexts(task).slice(0, 1), element("div", "arms", ...columns));
  });
  return [element("h2", "", "Answers"), element("p", "aside", `One model and one repeat for the first ${pairs.length} of the ${rows.length} tasks that match. To print others, filter or sort the list, or open their answers.`), ...pairs];
}

addEventListener("beforeprint", () => {
  byId("printed").replaceChildren(...(dialog.open ? [] : printedAnswers()));
  const closed = all(document, "details:not([open])");
  for (const details of closed) details.toggleAttribute("open", true);
  addEventListener("afterprint", () => {
    for (const details of closed) details.toggleAttribute("open", false);
    byId("printed").replaceChildren();
  }, { once: true });
});
