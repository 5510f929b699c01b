// Filters each table by the form above it. Without scripts the page shows every row.
"use strict";

/** @param {HTMLFormElement} form */
function filterRowsBy(form) {
  const rows = [...(form.nextElementSibling?.querySelectorAll("tbody tr") ?? [])];
  const update = () => {
    const choices = new FormData(form);
    const text = String(choices.get("text")).toLowerCase();
    const kind = String(choices.get("kind"));
    let shown = 0;
    for (const row of rows) {
      const matches =
        (kind === "" || row.getAttribute("data-kind") === kind) &&
        (row.textContent ?? "").toLowerCase().includes(text);
      row.toggleAttribute("hidden", !matches);
      shown += Number(matches);
    }
    form.querySelector("output")?.replaceChildren(`${shown} of ${rows.length} rows`);
  };
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  update();
}

for (const form of document.forms) filterRowsBy(form);
