// Searching and sorting. Without this, every table is still there, whole and in order.
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const naturally = new Intl.Collator(undefined, { numeric: true }).compare;

for (const listing of document.querySelectorAll("[data-searchable]")) {
  const { tHead, tBodies: [body] } = listing.querySelector("table");
  const headers = [...tHead.rows[0].cells];
  const rows = [...body.rows].map((element) => {
    const cells = [...element.cells].map((cell) => cell.textContent);
    return { element, cells, text: folded(cells.join(" ")) };
  });
  const box = make("input", { type: "search", oninput: show });
  const count = make("output");
  listing.prepend(make("p", { className: "search" }, make("label", {}, "Search", box), count));

  function show() {
    const words = folded(box.value).split(/\s+/);
    const found = rows.filter((row) => words.every((word) => row.text.includes(word)));
    body.replaceChildren();
    for (const row of found) body.append(row.element);
    count.value = box.value && `${found.length} of ${rows.length} rows match “${box.value}”`;
  }

  function sort(header, column) {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const number = (text) => Number(text.replaceAll(",", ""));
    const compare = header.className === "number" ? (a, b) => number(a) - number(b) : naturally;
    // Blanks come last in both directions.
    rows.sort(({ cells: { [column]: a } }, { cells: { [column]: b } }) =>
      a && b ? sign * compare(a, b) : !a - !b);
    for (const each of headers) each.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    show();
  }

  headers.forEach((header, column) => {
    const button = make("button", { onclick: () => sort(header, column) }, header.textContent);
    header.replaceChildren(button);
  });
}
