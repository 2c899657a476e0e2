"use strict";
const ROWS_WORTH_SEARCHING = 8;
const collator = new Intl.Collator("en", { numeric: true });

function compare(a, b) {
  if (!("order" in a.dataset)) return collator.compare(a.textContent, b.textContent);
  const value = (cell) => (cell.dataset.order === "" ? -Number.MAX_VALUE : Number(cell.dataset.order));
  return value(a) - value(b);
}

function makeSortable(table) {
  const headers = [...table.tHead.rows[0].cells];
  for (const header of headers) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const current = header.getAttribute("aria-sort");
      const descending = current ? current === "ascending" : header.classList.contains("number");
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      const column = header.cellIndex;
      const rows = [...table.tBodies[0].rows];
      rows.sort((a, b) => (descending ? -1 : 1) * compare(a.cells[column], b.cells[column]));
      for (const row of rows) table.tBodies[0].append(row);
    });
  }
}

function makeSearchable(table) {
  const rows = [...table.tBodies[0].rows];
  if (rows.length < ROWS_WORTH_SEARCHING) return;
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
  const frame = table.parentElement;
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Search" });
  input.setAttribute("aria-label", `Search ${frame.getAttribute("aria-label")}`);
  const count = document.createElement("output");
  const filter = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    rows.forEach((row, index) => (row.hidden = !words.every((word) => texts[index].includes(word))));
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  input.addEventListener("input", filter);
  filter();
  const bar = Object.assign(document.createElement("div"), { className: "search" });
  bar.append(input, count);
  frame.before(bar);
}

for (const table of document.querySelectorAll("table")) {
  makeSortable(table);
  makeSearchable(table);
}

// A link's row may lie in a closed section, or be hidden by a search.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.addEventListener("click", () => {
    const row = document.getElementById(link.hash.slice(1));
    const section = row?.closest("details, section");
    if (!section) return;
    section.open = true;
    const search = section.querySelector("input");
    if (row.hidden) Object.assign(search, { value: "" }).dispatchEvent(new Event("input"));
  });
}
