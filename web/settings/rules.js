/** @import { IssueState, Provider } from "#graphql" */
/** @import { ResultOf } from "../api/graphql.js" */
/** @import { Saved } from "./rule-draft.js" */
import { messageOf, request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { connections, mayEdit, providerTitle } from "../api/workspace.js";
import { errorNote, iconButton, select } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { ISSUE_STATES, severityIcon } from "../components/indicators.js";
import { scopeNameField } from "../components/scope-names.js";
import { toast } from "../components/toast.js";
import { h, submitHandler, valueOf } from "../lib/dom.js";
import { humanize } from "../lib/format.js";
import { coalesced } from "../lib/tasks.js";
import { loadDraft, merged, storeDraft, watchDraft } from "./rule-draft.js";

const READ = graphql(`query Rules {
  rules: statusRules { provider repo statusName label state }
  scopes: statusRules { provider repo scopeIsMirrored }
  version: statusRulesVersion
}`);
const SAVE = graphql(`mutation SaveRules($rules: [StatusRuleInput!]!, $version: String!) {
  setStatusRules(rules: $rules, version: $version) { state }
}`);
const CONFLICT = "Someone else has changed the rules, so yours were not saved. The list now has their changes and yours: check it, and save again.";
/** @type {[string, string][]} */
const TARGETS = ISSUE_STATES.filter((state) => state !== "ARCHIVED").map((state) => [state, humanize(state)]);

/** @typedef {ResultOf<typeof READ>["rules"][number]} StatusRule */

/** The rules are edited as a whole, and nothing changes on the server until Save. */
export class RulesEditor {
  /** @type {{key: number, rule: StatusRule}[]} */
  #rows = [];
  /** The rows were made from these rules. This is undefined until the first read. @type {Saved | undefined} */
  #base;
  /** Saved rules name these scopes, which are not mirrored. @type {Pick<StatusRule, "provider" | "repo">[]} */
  #unmirrored = [];
  /** This is the browser's draft as JSON, as this tab last read or wrote it. */
  #knownDraft = "null";
  #lastKey = 0;
  #saving = false;
  #isStored = true;
  /** @type {string | null} */
  #error = null;

  /** @param {() => void} changed @param {AbortSignal} signal */
  constructor(changed, signal) {
    this.changed = changed;
    watchDraft(() => {
      this.#syncDraft();
      this.refresh();
    }, signal);
  }

  get #rules() {
    return this.#rows.map((row) => row.rule);
  }

  get #isEdited() {
    return Boolean(this.#base) && JSON.stringify(this.#rules) !== JSON.stringify(this.#base?.rules);
  }

  /** Follows what others save, for as long as nothing is edited here. */
  refresh = coalesced(async () => {
    // A tab that the browser had put to sleep was told of no other tab's edits.
    this.#syncDraft();
    const before = this.#base;
    try {
      const saved = await this.#read();
      if (!this.#isEdited && this.#base === before && saved.version !== before?.version) this.#show(saved);
    } catch (error) {
      if (!this.#base) this.#error = messageOf(error);
    }
    this.changed();
  }, 0);

  render() {
    if (!this.#base) return errorNote(this.#error);
    const edited = this.#isEdited;
    return h("form.box", { onsubmit: submitHandler(() => this.#save()) },
      this.#rows.map((row, index) => this.#row(row, index + 1)),
      !this.#rows.length && h("p.box-row.quiet", "No rules of your own; the built-in ones apply."),
      errorNote(this.#error),
      edited && h("p.box-note", { role: "status" },
        this.#isStored ? "Not saved yet. This browser keeps your changes until you save or discard them." : "Not saved yet. Leaving this page loses your changes."),
      mayEdit() && h("div.box-row",
        h("button.add-rule", { type: "button", disabled: this.#saving, onclick: () => this.#add() }, icon("plus"), "Add a rule"),
        edited && h("button.plain", { type: "button", disabled: this.#saving, onclick: () => this.#discard() }, "Discard"),
        h("button.primary", { disabled: !edited || this.#saving }, this.#saving ? "Saving…" : "Save rules")));
  }

  /** @param {{key: number, rule: StatusRule}} row @param {number} number */
  #row({ key, rule }, number) {
    /** @param {Partial<StatusRule>} change */
    const edit = (change) => {
      Object.assign(rule, change);
      this.#storeDraft();
    };
    /** @param {"statusName" | "label" | "repo"} name */
    const textProps = (name) => ({
      id: `rule-${key}-${name}`,
      value: rule[name],
      placeholder: "Any",
      oninput: (/** @type {Event} */ event) => edit({ [name]: valueOf(event) || null }),
    });
    const remove = () => {
      this.#rows = this.#rows.filter((row) => row.key !== key);
      this.#storeDraft();
    };
    return h("fieldset.box-row.rule", { key, disabled: !mayEdit() || this.#saving, "aria-label": `Rule ${number}` },
      h("label", "Status name", h("input", textProps("statusName"))),
      h("label", "Label", h("input", textProps("label"))),
      h("label", "Provider", select({ value: rule.provider ?? "" }, providers(rule), (provider) => edit({ provider: /** @type {Provider | ""} */ (provider) || null }))),
      h("label", "Scope", scopeNameField(`rule-${key}-scopes`, textProps("repo"), { provider: rule.provider, wildcards: false })),
      h("label", "Goes to", select({ value: rule.state }, TARGETS, (state) => edit({ state: /** @type {IssueState} */ (state) }))),
      mayEdit() && iconButton("cross", `Remove rule ${number}`, { onclick: remove }),
      this.#isUnmirrored(rule) && h("p.problem", severityIcon("WARNING"), h("span", whyUnmatched(rule))));
  }

  /** @param {StatusRule} rule */
  #isUnmirrored(rule) {
    return this.#unmirrored.some(({ provider, repo }) => provider === rule.provider && repo === rule.repo);
  }

  /** @returns {Promise<Saved>} */
  async #read() {
    const { rules, scopes, version } = await request(READ);
    this.#unmirrored = scopes.filter((scope) => !scope.scopeIsMirrored);
    return { rules, version };
  }

  #add() {
    /** @type {StatusRule} */
    const rule = { provider: null, repo: null, statusName: null, label: null, state: "IN_REVIEW" };
    this.#rows.push({ key: ++this.#lastKey, rule });
    this.#storeDraft();
    document.getElementById(`rule-${this.#lastKey}-statusName`)?.focus();
  }

  #discard() {
    if (this.#base) this.#show(this.#base);
    this.#storeDraft();
    this.refresh();
  }

  async #save() {
    const base = this.#base;
    if (!base) return;
    this.#saving = true;
    this.changed();
    const rules = this.#rules;
    const refusal = await request(SAVE, { rules, version: base.version }).then(() => null, messageOf);
    const saved = await this.#read().catch(() => null);
    if (!refusal) {
      // Without the new version, the next refresh shows the rules as the server wrote them.
      this.#show(saved ?? { rules, version: base.version });
      const unmatched = this.#rules.findIndex((rule) => this.#isUnmirrored(rule)) + 1;
      toast(unmatched ? `Rules saved, but rule ${unmatched} matches nothing` : "Rules saved");
    } else if (saved && saved.version !== base.version) {
      this.#show(saved, merged({ base, rules }, saved.rules));
      if (this.#isEdited) this.#error = CONFLICT;
    } else {
      this.#error = refusal;
    }
    this.#saving = false;
    if (!this.#syncDraft()) this.#storeDraft();
  }

  /** @param {Saved} base @param {StatusRule[]} rules */
  #show(base, rules = base.rules) {
    this.#base = base;
    this.#rows = rules.map((rule) => ({ key: ++this.#lastKey, rule: { ...rule } }));
    this.#error = null;
  }

  /** Shows the browser's draft if another tab, or an earlier visit, has changed it. Returns whether one has. */
  #syncDraft() {
    const draft = loadDraft();
    if (!mayEdit() || this.#saving || JSON.stringify(draft) === this.#knownDraft) return false;
    this.#knownDraft = JSON.stringify(draft);
    if (draft) this.#show(draft.base, draft.rules);
    else if (this.#base) this.#show(this.#base);
    this.changed();
    return true;
  }

  #storeDraft() {
    this.#isStored = storeDraft(this.#base && this.#isEdited ? { base: this.#base, rules: this.#rules } : null);
    this.#knownDraft = JSON.stringify(loadDraft());
    this.changed();
  }
}

/** @param {StatusRule} rule */
function whyUnmatched({ provider, repo }) {
  if (repo?.includes("*")) return "A rule takes one scope and no wildcard, so this one matches nothing.";
  const from = provider ? ` from ${providerTitle(provider)}` : "";
  return `No scope called ${repo} is mirrored${from}, so this rule matches nothing.`;
}

/** The rule's own is among them, even if it is not connected. @param {StatusRule} rule @returns {[string, string][]} */
function providers(rule) {
  const all = new Set([...connections(), rule].map((each) => each.provider ?? ""));
  return [...new Set(["", ...all])].map((provider) => [provider, provider ? providerTitle(provider) : "Any"]);
}
