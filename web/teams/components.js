/** @import { Child, Props } from "../lib/dom.js" */
/** @import { TeamName } from "./names.js" */
import { mayEdit } from "../api/workspace.js";
import { icon } from "../components/icons.js";
import { scopeNameField } from "../components/scope-names.js";
import { h, submitHandler } from "../lib/dom.js";

/** These hues are far apart. With more teams they repeat, but a name always stands beside the colour. */
const HUES = [165, 60, 350, 225, 280, 130, 25, 315, 195, 90];

/** Returns the style that gives an element a team's colour. @param {{id: string}} team @param {{id: string}[]} names */
export function teamColour(team, names) {
  return { "--hue": HUES[Math.max(0, names.findIndex(({ id }) => id === team.id)) % HUES.length] };
}

/** @param {{id: string, name: string}} team @param {{id: string}[]} names */
export function teamLabel(team, names) {
  return h("span.inline", h("span.team-dot", { style: teamColour(team, names) }), h("bdi.clip", team.name));
}

/** @param {string} name @param {string} label @param {Props} [props] */
export function field(name, label, props) {
  return h("input", fieldProps(name, label, props));
}

/** The field suggests scopes' names, and `others`. @param {string} name @param {string} label @param {Props} [props] @param {string[]} [others] */
export function scopeField(name, label, props, others) {
  return scopeNameField(`${name}-suggestions`, fieldProps(name, label, props), { others });
}

/** @param {string} name @param {string} label @param {Props} [props] */
function fieldProps(name, label, props) {
  return { name, "aria-label": label, placeholder: label, required: true, autocomplete: "off", spellcheck: "false", ...props };
}

export function priorityField() {
  return field("priority", "Priority", { type: "number", required: false, class: "narrow", title: "Decides between rules that are equally specific" });
}

/**
 * Options have keys, so that a change of the list never changes what is chosen.
 * @param {string} name @param {string} label @param {string[][]} options @param {string} [initial]
 */
export function selectField(name, label, options, initial) {
  return h("select", { name, "aria-label": label, required: true },
    options.map(([value, title]) => h("option", { key: value, value, selected: value === initial }, title)));
}

/** @param {string} label @param {TeamName[]} teams @param {TeamName} [initial] */
export function teamSelect(label, teams, initial) {
  return selectField("team", label, [["", "Choose a team"], ...teams.map(({ id, name }) => [id, name])], initial?.id);
}

/**
 * Only those who may edit get the form. What was typed stays if `add` fails.
 * @param {string} label @param {(fields: Record<string, string>) => Promise<boolean>} add @param {Child[]} fields
 */
export function addForm(label, add, ...fields) {
  const onsubmit = submitHandler(async (values, form) => (await add(values)) && form.reset());
  return mayEdit() && h("form.adding.box-row", { "aria-label": label, onsubmit },
    fields, h("button", { "aria-label": label }, icon("plus"), "Add"));
}
