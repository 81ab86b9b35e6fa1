// The user's own theme rules are tried first, in order. Each change is saved at once.

/** @import { Theme } from "#graphql" */
/** @import { Investment, ThemeRule } from "../queries.js" */
import { graphql } from "../../api/graphql.js";
import { mayEdit } from "../../api/workspace.js";
import { iconButton } from "../../components/controls.js";
import { icon } from "../../components/icons.js";
import { h, submitHandler } from "../../lib/dom.js";
import { humanize } from "../../lib/format.js";
import { Store } from "../../lib/store.js";
import { chartHeader } from "../../reports/blocks.js";
import { edit } from "../../reports/edit.js";
import { selectField } from "../../teams/components.js";
import { themeLabel, THEMES } from "../themes.js";
import { CONDITIONS, conditionsOf } from "./conditions.js";

const SAVE = graphql(`mutation SaveThemeRules($rules: [ThemeRuleInput!]!, $version: String!) {
  setThemeRules(rules: $rules, version: $version) { theme }
}`);
const NEW = "new";

/** This is the key of the rule whose form is open. A key is a rule's contents, so the form stays with it while others move. */
export const editedRule = new Store("");

/** A change has been made on top of each of these reads, so the server would refuse another. @type {WeakSet<Investment>} */
const outdated = new WeakSet();

/** The version is that of the rules on the screen, so that no change is lost unseen. @param {Investment} data @param {ThemeRule[]} rules @param {string} success */
export async function saveRules(data, rules, success) {
  if (outdated.has(data)) return false;
  outdated.add(data);
  const done = await edit(SAVE, { rules, version: data.version }, success);
  if (!done) outdated.delete(data);
  return done;
}

/** @param {string} label @param {Theme} [initial] */
export function themeSelect(label, initial) {
  const themes = THEMES.filter((theme) => theme !== "UNCLASSIFIED" || theme === initial).map((theme) => [theme, humanize(theme)]);
  return selectField("theme", label, [["", "Choose a theme"], ...themes], initial);
}

/** @param {Investment} data */
export function themeRules(data) {
  const texts = data.rules.map((rule) => JSON.stringify(rule));
  const keys = texts.map((text, index) => `${text} ${texts.slice(0, index).filter((each) => each === text).length}`);
  return h("section.box.chart", { key: "rules", "aria-label": "Your rules", tabindex: -1 },
    chartHeader("Your rules", "The first that matches wins. Then come the type, labels, the parent and a title such as “fix:”.", null),
    data.rules.length
      ? h("ol.theme-rules", keys.map((key, index) => h("li", { key },
        mayEdit() && editedRule.value === key ? form(data, index) : row(data, index, key))))
      : h("p.box-row.quiet", "No rules of your own; the built-in ones apply."),
    mayEdit() && (editedRule.value === NEW
      ? form(data, data.rules.length)
      : h("div.box-row", h("button", { onclick: () => editedRule.set(NEW) }, icon("plus"), "Add a rule"))));
}

/** @param {Investment} data @param {number} index @param {string} key */
function row(data, index, key) {
  const { rules } = data;
  const [rule, name] = [rules[index], `rule ${index + 1}`];
  const others = rules.toSpliced(index, 1);
  /** A button that is only marked as disabled keeps the focus. @param {"up" | "down"} way @param {number} to */
  function moveButton(way, to) {
    const isPossible = to in rules;
    const onclick = () => isPossible && saveRules(data, others.toSpliced(to, 0, rule), `Moved the rule ${way}`);
    return iconButton(way, `Move ${name} ${way}`, { "aria-disabled": !isPossible, onclick });
  }
  return h("div.box-row.theme-rule",
    h("span.count", index + 1),
    h("span.grow", h("span", conditionsOf(rule)), themeLabel(rule.theme)),
    mayEdit() && h("span.rule-actions",
      moveButton("up", index - 1),
      moveButton("down", index + 1),
      iconButton("pencil", `Edit ${name}`, { onclick: () => editedRule.set(key) }),
      iconButton("cross", `Remove ${name}`, { onclick: () => saveRules(data, others, "Removed the rule") })));
}

/** An index past the last rule adds one. What was typed stays if the rule is refused. @param {Investment} data @param {number} index */
function form(data, index) {
  const rule = data.rules.at(index);
  const onsubmit = submitHandler(async (fields) => {
    const typed = /** @type {ThemeRule} */ (Object.fromEntries(Object.entries(fields).map(([name, text]) => [name, text || null])));
    if (await saveRules(data, data.rules.toSpliced(index, 1, typed), rule ? "Saved the rule" : "Added the rule")) editedRule.set("");
  });
  const created = (/** @type {HTMLElement} */ element) => queueMicrotask(() => element.querySelector("input")?.focus());
  return h("form.box-row.rule", { "aria-label": rule ? `Rule ${index + 1}` : "New rule", onsubmit, created },
    CONDITIONS.map(([name, title]) => h("label", title, h("input", { name, value: rule?.[name], placeholder: "Any", autocomplete: "off" }))),
    h("label", "Theme", themeSelect("Theme", rule?.theme)),
    h("div.form-actions",
      h("button.plain", { type: "button", onclick: () => editedRule.set("") }, "Cancel"),
      h("button.primary", "Save rule")));
}
