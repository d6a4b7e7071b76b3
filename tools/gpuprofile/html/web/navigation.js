// The bar that stays at the top: a link to each section, and what the tables are of.
import { address, link } from "./address.js";
import { h } from "./dom.js";

function scopeChoice() {
  const choice = h(
    "select",
    {
      "aria-label": "What the tables are of",
      onchange: () => address.go({ of: choice.value, flame: null }),
    },
    h("option", { value: "" }, "Whole run"),
    h("option", { value: "loop" }, "Steady loop"),
  );
  address.onChange(({ of }) => {
    choice.value = of === "loop" ? of : "";
  });
  return choice;
}

/** Returns its element, and `list`, which takes the sections. */
export function navigation(figures) {
  const places = h("div");
  const linkTo = ({ id, dataset }) => link(dataset.name, { at: id, kernel: null, line: null });
  return {
    element: h("nav", {}, places, figures.loop && scopeChoice()),
    list: (sections) => places.replaceChildren(...sections.map(linkTo)),
  };
}
