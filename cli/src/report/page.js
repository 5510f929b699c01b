// Filters each table by the form above it, opens a pair and copies commands. Without scripts the
// page shows every row.
"use strict";

/**
 * The outcomes in a row of the oracles that a side's filter names.
 * @param {Element} row
 * @param {string} places
 * @returns {string[]}
 */
function outcomes(row, places) {
  const cells = row.querySelectorAll("td:not(.count)");
  return places.split(" ").map((place) => cells[Number(place)].classList[0]);
}

/**
 * As an excerpt spells it.
 * @param {string} text
 * @returns {string}
 */
function escaped(text) {
  const spell = (/** @type {number} */ byte) =>
    byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : `\\x${byte.toString(16).padStart(2, "0")}`;
  return [...new TextEncoder().encode(text)].map(spell).join("");
}

/**
 * @param {Element} row
 * @param {FormData} choices
 * @returns {boolean}
 */
function matches(row, choices) {
  const [text, kind, accepts, rejects] = ["text", "kind", "accepts", "rejects"].map((name) =>
    String(choices.get(name) ?? ""),
  );
  const texts = [...row.querySelectorAll(".text")].map((part) => part.textContent ?? "");
  const sought = [text, escaped(text)].map((it) => it.toLowerCase());
  const rejecting = rejects === "" ? ["rejected"] : outcomes(row, rejects);
  return (
    (kind === "" || row.getAttribute("data-kind") === kind) &&
    texts.some((part) => sought.some((it) => part.toLowerCase().includes(it))) &&
    (accepts === "" || outcomes(row, accepts).includes("ok")) &&
    rejecting.includes("rejected") &&
    !rejecting.includes("ok")
  );
}

/** @param {HTMLFormElement} form */
function filterRowsBy(form) {
  const rows = [...(form.nextElementSibling?.querySelectorAll("tbody tr") ?? [])];
  const leftOut = Number(form.dataset.leftOut);
  const inputs = leftOut === 1 ? "input was" : "inputs were";
  const caveat = leftOut > 0 ? `; ${leftOut} more ${inputs} left out of this page` : "";
  const update = () => {
    const choices = new FormData(form);
    const shown = rows.filter((row) => !row.toggleAttribute("hidden", !matches(row, choices)));
    form.querySelector("output")?.replaceChildren(`${shown.length} of ${rows.length} rows${caveat}`);
  };
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  // After Back, a browser restores the controls without an input event, and some only after this one.
  window.addEventListener("pageshow", () => {
    update();
    setTimeout(update);
  });
  form.hidden = false;
  update();
}

/** @param {HTMLFormElement} form */
function openPairsBy(form) {
  const [first, second] = form.querySelectorAll("select");
  const pairs = [...document.querySelectorAll(".pair")];
  second.selectedIndex = Math.min(1, second.length - 1);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const orders = [`${first.value} ${second.value}`, `${second.value} ${first.value}`];
    const pair = pairs.find((it) => orders.includes(it.getAttribute("data-decoders") ?? ""));
    form.querySelector("output")?.replaceChildren(pair ? "" : "No difference was found between them.");
    if (pair) location.hash = pair.id;
  });
  form.hidden = pairs.length === 0;
}

/** @param {Element} replay */
function offerToCopy(replay) {
  const [command, button, status] = replay.children;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command.textContent ?? "");
      status.replaceChildren("Copied.");
    } catch {
      // A page from plain HTTP, or in a sandboxed frame, has no clipboard.
      getSelection()?.selectAllChildren(command);
      status.replaceChildren("Selected: copy it with the keyboard.");
    }
  });
  button.removeAttribute("hidden");
}

for (const form of document.forms) (form.matches(".picker") ? openPairsBy : filterRowsBy)(form);
for (const replay of document.querySelectorAll(".replay")) offerToCopy(replay);
