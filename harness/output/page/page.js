"use strict";
// The page is whole without this: it only adds sorting and filtering.
const collator = new Intl.Collator(undefined, { numeric: true });
const filter = document.getElementById("filter");
const problems = document.getElementById("problems");

function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const entries = Array.from(table.tBodies[0].rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, order: Number(cell.dataset.order), text: cell.textContent };
  });
  entries.sort((a, b) => {
    // Rows without a number go last, whichever way the rest go.
    const lacking = Number.isNaN(a.order) - Number.isNaN(b.order);
    return lacking || sign * (a.order - b.order || collator.compare(a.text, b.text));
  });
  // Moving rows one by one inside the page would cost a layout each.
  const body = table.tBodies[0];
  body.remove();
  body.replaceChildren();
  for (const entry of entries) body.append(entry.row);
  table.append(body);
}

const rows = Array.from(document.querySelectorAll("tbody tr"), (row) => ({
  row,
  text: Array.from(row.cells, (cell) => (cell.querySelector(".heat") ? cell.title : cell.textContent))
    .join(" ")
    .toLowerCase(),
}));

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const { row, text } of rows) {
    row.hidden =
      (problems.checked && row.className === "quiet") || !words.every((word) => text.includes(word));
    shown += !row.hidden;
  }
  for (const part of document.querySelectorAll(".table, .table details, .rows")) {
    part.hidden = part.querySelector("tr") !== null && !part.querySelector("tbody tr:not([hidden])");
    // What the reader searches for may be folded away.
    if (part.matches("details")) part.open = filter.value.trim() !== "";
  }
  document.getElementById("shown").value = `${shown} of ${rows.length} rows`;
}

for (const heading of document.querySelectorAll("th")) {
  heading.tabIndex = 0;
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
}
filter.addEventListener("input", applyFilter);
problems.addEventListener("change", applyFilter);
document.querySelector("nav").hidden = rows.length === 0;

// A cell of the heat map is too small for words, so it names its column under the pointer.
document.addEventListener("mousemove", (event) => {
  const strip = event.target.closest?.("td .heat");
  if (!strip) return;
  const titles = strip.closest("table").querySelectorAll(".titles text");
  const box = strip.getBoundingClientRect();
  const title = titles[Math.floor(((event.clientX - box.left) / box.width) * titles.length)];
  const cell = strip.parentNode;
  cell.dataset.hint ??= cell.title;
  cell.title = `This column: ${title?.textContent}\n\n${cell.dataset.hint}`.trim();
});

// For browsers that lack ::details-content, with which the style sheet does the same.
window.addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details:not(.reference)")) folded.open = true;
});
