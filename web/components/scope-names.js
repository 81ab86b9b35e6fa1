// A text field suggests scopes' names by searching for what is typed.

/** @import { Provider } from "#graphql" */
import { request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { draw, h } from "../lib/dom.js";
import { coalesced } from "../lib/tasks.js";

const NAMES = graphql(`query ScopeNames($provider: Provider, $search: String!) {
  searchScopes(provider: $provider, search: $search, first: 50) { nodes { repo } }
}`);
const COOLDOWN = 150;

/** Returns the first few names that contain `search`. @param {string} search @param {Provider | null} [provider] */
async function scopeNames(search, provider) {
  const { searchScopes } = await request(NAMES, { provider, search });
  return searchScopes.nodes.map((scope) => scope.repo);
}

/** Only one field has the focus. @type {{field: HTMLInputElement, provider?: Provider | null, others: string[], wildcards: boolean}} */
let latest;

const suggest = coalesced(async () => {
  const { field, provider, others, wildcards } = latest;
  // The field works without suggestions, and the header reports a server that does not answer.
  const found = await scopeNames(field.value, provider).catch(() => []);
  const names = new Set([...found.filter((name) => wildcards || !name.endsWith("/*")), ...others]);
  if (field.list) draw(field.list, [...names].map((value) => h("option", { key: value, value })));
}, COOLDOWN);

/**
 * @param {string} id The list gets this id, which must be unique in the page.
 * @param {import("../lib/dom.js").Props} props
 * @param {{provider?: Provider | null, others?: string[], wildcards?: boolean}} [options] `others` are suggested too.
 */
export function scopeNameField(id, props, { provider, others = [], wildcards = true } = {}) {
  const ask = (/** @type {Event} */ event) => {
    latest = { field: /** @type {HTMLInputElement} */ (event.target), provider, others, wildcards };
    suggest();
  };
  const oninput = (/** @type {Event} */ event) => {
    props.oninput?.(event);
    ask(event);
  };
  // The list is described without children, so a redraw leaves its options alone.
  return [h("input", { autocomplete: "off", spellcheck: "false", ...props, list: id, onfocus: ask, oninput }), h("datalist", { id })];
}
