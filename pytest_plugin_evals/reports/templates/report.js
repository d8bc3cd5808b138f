const filters = document.getElementById("filters");
const all = (selector) => [...document.querySelectorAll(selector)];

function applyFilters() {
  const wanted = [...new FormData(filters)].filter(([, value]) => value);
  for (const item of all("[data-status]")) {
    item.hidden = wanted.some(([key, value]) => item.dataset[key] !== value);
  }
  const rule = filters.elements.rule.value;
  for (const cell of all("[data-column]")) {
    cell.hidden = rule !== "" && cell.dataset.column !== rule;
  }
  // The chart and the scores follow the grid: they show the scenarios that still have an item there.
  const shown = new Set(all("#grid [data-status]:not([hidden])").map((item) => item.closest("tr").dataset.subject));
  for (const row of all("[data-subject]")) {
    row.hidden = !shown.has(row.dataset.subject);
  }
  for (const section of all("section")) {
    section.hidden = !section.querySelector("[data-subject]:not([hidden]), [data-status]:not([hidden])");
  }
  document.getElementById("nothing").hidden = shown.size > 0 || wanted.length === 0;
}

filters.addEventListener("change", applyFilters);
// A browser may restore the choices on reload.
window.addEventListener("pageshow", applyFilters);
