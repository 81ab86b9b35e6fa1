/** @import { SectionProps } from "./sections.js" */
import { h } from "../lib/dom.js";

/** @param {SectionProps} props */
export function body({ item }) {
  return markdown(item.bodyHtml);
}

/** @param {string} bodyHtml It is from the server's sanitiser. */
export function markdown(bodyHtml) {
  // Other text makes another element, so that `created` sees its tables too.
  return bodyHtml && h("div.markdown", { key: bodyHtml, sanitisedHtml: bodyHtml, dir: "auto", created: letWideBlocksScroll });
}

/** A keyboard scrolls only what takes the focus. @param {Element} markdown */
function letWideBlocksScroll(markdown) {
  for (const table of markdown.querySelectorAll("table")) {
    const frame = document.createElement("div");
    frame.className = "table-frame";
    table.replaceWith(frame);
    frame.append(table);
  }
  // A cell's own width limit would cut its longest word, where that of a block inside it does not.
  for (const cell of markdown.querySelectorAll("th, td")) {
    const content = document.createElement("div");
    content.append(...cell.childNodes);
    cell.append(content);
  }
  for (const block of markdown.querySelectorAll(".table-frame, pre")) block.setAttribute("tabindex", "0");
}
