// The code under test.

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const field = /** @type {HTMLInputElement} */ (form.querySelector("input"));
const list = /** @type {HTMLElement} */ (document.querySelector("ul"));
const status = /** @type {HTMLElement} */ (document.querySelector("[role=status]"));

function count() {
  status.textContent = `${list.querySelectorAll("input:not(:checked)").length} left`;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (field.value === "") return;
  const box = Object.assign(document.createElement("input"), { type: "checkbox" });
  list.appendChild(document.createElement("li")).append(box, field.value);
  form.reset();
  count();
});

list.addEventListener("change", count);

document.querySelector("#clear")?.addEventListener("click", () => {
  for (const box of list.querySelectorAll("input:checked")) box.parentElement?.remove();
});
