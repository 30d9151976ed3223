// Comforts only: without this, each button takes a check of its own.
const ruling = document.getElementById("rules");
const blanks = new WeakMap();
let added = 0;

const remember = (within) => {
  for (const adding of within.querySelectorAll(".adding")) blanks.set(adding, adding.cloneNode(true));
};

// Once a new entry is being filled in, there is a way to add another after it.
const offerAnother = (adding) => {
  const next = blanks.get(adding).cloneNode(true);
  const old = adding.dataset.name;
  const name = old.replace(/(\+\d+)?\]$/, `+${++added}]`);
  for (const each of [next, ...next.querySelectorAll("[name], [data-name]")]) {
    for (const key of each.type === "hidden" ? ["name", "value"] : ["name", "data-name"]) {
      const text = each.getAttribute(key);
      if (text?.startsWith(old)) each.setAttribute(key, name + text.slice(old.length));
    }
  }
  next.open = false;
  blanks.set(next, next.cloneNode(true));
  remember(next);
  adding.classList.add("used");
  adding.after(next);

  const head = Object.assign(document.createElement("p"), { className: "entry-head" });
  const entry = adding.querySelector(".entry");
  head.append(
    Object.assign(document.createElement("b"), { textContent: entry.ariaLabel }),
    Object.assign(document.createElement("button"), {
      type: "button", className: "quiet", name: "remove-entry", textContent: "Remove",
    }),
  );
  entry.prepend(head);
};

if (ruling) {
  remember(ruling);
  ruling.addEventListener("input", ({ target }) => {
    for (let each = target; (each = each.parentElement.closest(".adding:not(.used)")); ) offerAnother(each);
  });
  ruling.addEventListener("click", (event) => {
    const button = event.target.closest("[name=remove-entry], [name=move-up]");
    if (!button) return;
    event.preventDefault();
    const entry = button.closest(".entry");
    if (button.name === "move-up") {
      entry.previousElementSibling.before(entry);
      (button.offsetParent ? button : button.nextElementSibling).focus();
    } else {
      const whole = entry.parentElement.matches(".adding") ? entry.parentElement : entry;
      const list = whole.parentElement;
      whole.remove();
      list.querySelector(":scope > .adding:not(.used) > summary").focus();
    }
  });
}
