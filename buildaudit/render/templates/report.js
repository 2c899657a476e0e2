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

function searchBox(label, placeholder, onInput) {
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder });
  input.setAttribute("aria-label", label);
  input.addEventListener("input", onInput);
  const count = document.createElement("output");
  const bar = Object.assign(document.createElement("div"), { className: "search" });
  bar.append(input, count);
  return { bar, input, count };
}

// Returns a function that applies the table's own search and the page's, and counts the rows left.
function makeSearchable(table) {
  const rows = [...table.tBodies[0].rows];
  const texts = rows.map((row) => [...row.cells].map((cell) => `${cell.textContent} ${cell.title}`).join(" ").toLowerCase());
  const frame = table.parentElement;
  const own = searchBox(`Search ${frame.getAttribute("aria-label")}`, "Search", filter);
  function filter() {
    const words = `${own.input.value} ${finder.input.value}`.toLowerCase().split(/\s+/);
    rows.forEach((row, index) => (row.hidden = !words.every((word) => texts[index].includes(word))));
    const shown = rows.filter((row) => !row.hidden).length;
    own.count.value = `${shown} of ${rows.length}`;
    return shown;
  }
  if (rows.length >= ROWS_WORTH_SEARCHING) frame.before(own.bar);
  filter();
  return filter;
}

const openedByFinder = new Set();

function findEverywhere() {
  for (const section of openedByFinder) section.open = false;
  openedByFinder.clear();
  const isSearching = finder.input.value.trim() !== "";
  let total = 0;
  for (const [table, filter] of filters) {
    const shown = filter();
    const section = table.closest("details");
    total += shown;
    if (isSearching && shown && section && !section.open) {
      section.open = true;
      openedByFinder.add(section);
    }
  }
  finder.count.value = isSearching ? `${total} ${total === 1 ? "row" : "rows"}` : "";
}

const finder = searchBox("Find in every table, folded ones too", "Find in every table", findEverywhere);
const tables = [...document.querySelectorAll("table")];
tables.forEach(makeSortable);
const filters = new Map(tables.map((table) => [table, makeSearchable(table)]));
if (document.querySelector("details table")) document.querySelector("header").append(finder.bar);

// What a link leads to may lie in a closed section, or be hidden by a search.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.addEventListener("click", () => {
    const target = document.getElementById(link.hash.slice(1));
    const section = target?.closest("details, section");
    if (!section) return;
    if (target.hidden) {
      for (const input of [finder.input, ...section.querySelectorAll("input")]) input.value = "";
      findEverywhere();
    }
    section.open = true;
    openedByFinder.delete(section);
  });
}
