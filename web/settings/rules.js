/** @import { StatusRule } from "../api/schema.js" */
import { messageOf, request } from "../api/client.js";
import { connections, mayEdit, providerTitle } from "../api/workspace.js";
import { h, submitted, valueOf } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { errorNote, iconButton, select } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { ISSUE_STATES } from "../parts/marks.js";
import { scopeNameField } from "../parts/scope-names.js";
import { toast } from "../parts/toast.js";

const FIELDS = "provider repo statusName label state";
const READ = `query Rules { rules: statusRules { ${FIELDS} } }`;
const SAVE = `mutation SaveRules($rules: [StatusRuleInput!]!) { rules: setStatusRules(rules: $rules) { ${FIELDS} } }`;
/** @type {[string, string][]} */
const TARGETS = ISSUE_STATES.filter((state) => state !== "ARCHIVED").map((state) => [state, words(state)]);

/** The rules are edited as a whole, and nothing changes on the server until Save. */
export class RulesEditor {
  /** @type {{key: number, rule: StatusRule}[] | undefined} */
  #rows;
  #saved = "";
  #lastKey = 0;
  /** @type {string | null} */
  #error = null;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    this.#exchange(READ);
  }

  get #rules() {
    return this.#rows?.map((row) => row.rule) ?? [];
  }

  tags() {
    if (!this.#rows) return errorNote(this.#error);
    const edited = JSON.stringify(this.#rules) !== this.#saved;
    const save = async () => (await this.#exchange(SAVE, { rules: this.#rules })) && toast("Rules saved");
    return h("form.box", { onsubmit: submitted(save) },
      this.#rows.map((row, index) => this.#row(row, index + 1)),
      !this.#rows.length && h("p.box-row.quiet", "No rules of your own; the built-in ones apply."),
      errorNote(this.#error),
      mayEdit() && h("div.box-row",
        h("button.add-rule", { type: "button", onclick: () => this.#add() }, icon("plus"), "Add a rule"),
        edited && h("button.plain", { type: "button", onclick: () => this.#exchange(READ) }, "Discard"),
        h("button.primary", { disabled: !edited }, "Save rules")));
  }

  /** @param {{key: number, rule: StatusRule}} row @param {number} number */
  #row({ key, rule }, number) {
    /** @param {Partial<StatusRule>} change */
    const edit = (change) => {
      Object.assign(rule, change);
      this.changed();
    };
    /** @param {"statusName" | "label" | "repo"} name */
    const textProps = (name) => ({
      id: `rule-${key}-${name}`,
      value: rule[name],
      placeholder: "Any",
      oninput: (/** @type {Event} */ event) => edit({ [name]: valueOf(event) || null }),
    });
    const remove = () => {
      this.#rows = this.#rows?.filter((row) => row.key !== key);
      this.changed();
    };
    return h("fieldset.box-row.rule", { key, disabled: !mayEdit(), "aria-label": `Rule ${number}` },
      h("label", "Status name", h("input", textProps("statusName"))),
      h("label", "Label", h("input", textProps("label"))),
      h("label", "Provider", select({ value: rule.provider ?? "" }, providers(rule), (provider) => edit({ provider: provider || null }))),
      h("label", "Scope", scopeNameField(`rule-${key}-scopes`, textProps("repo"), { provider: rule.provider })),
      h("label", "Goes to", select({ value: rule.state }, TARGETS, (state) => edit({ state }))),
      mayEdit() && iconButton("cross", `Remove rule ${number}`, { onclick: remove }));
  }

  #add() {
    const rule = { provider: null, repo: null, statusName: null, label: null, state: "IN_REVIEW" };
    this.#rows?.push({ key: ++this.#lastKey, rule });
    this.changed();
    document.getElementById(`rule-${this.#lastKey}-statusName`)?.focus();
  }

  /** @param {string} query @param {Record<string, unknown>} [variables] */
  async #exchange(query, variables) {
    try {
      /** @type {{rules: StatusRule[]}} */
      const { rules } = await request(query, variables);
      this.#rows = rules.map((rule) => ({ key: ++this.#lastKey, rule }));
      this.#saved = JSON.stringify(rules);
      this.#error = null;
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.changed();
    return !this.#error;
  }
}

/** The rule's own is among them, even if it is not connected. @param {StatusRule} rule @returns {[string, string][]} */
function providers(rule) {
  const all = new Set([...connections(), rule].map((each) => each.provider ?? ""));
  return [...new Set(["", ...all])].map((provider) => [provider, provider ? providerTitle(provider) : "Any"]);
}
