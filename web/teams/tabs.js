// The parts of the Teams page: what each reads, and how it is drawn.

/** @import { Child } from "../lib/dom.js" */
/** @import { Overview } from "./schema.js" */
import { RANGE } from "../api/data-range.js";
import { h } from "../lib/dom.js";
import { catalog } from "./catalog.js";
import { changes, chosenStatus } from "./changes.js";
import { coverage } from "./coverage.js";
import { DUPLICATES } from "./duplicates.js";
import { exchange } from "./exchange.js";
import { KNOWN, NAME } from "./names.js";
import { periodNotice } from "./partial.js";
import { days, periodTabs, since } from "./period.js";
import { quadrant } from "./quadrant.js";
import { rules } from "./rules.js";

const COMMON = `names: teams { ${KNOWN} } pending: driftChanges { changeId }`;
const RECORD = "id imported validFrom";

/** @typedef {{name: string, query: string, variables?: () => Record<string, unknown>, tags: (data: any) => Child}} Tab */

/** @type {Tab[]} */
export const TABS = [
  {
    name: "overview",
    query: `query TeamFigures($since: DateTime) { ${COMMON} ${DUPLICATES}
      range: dataRange(since: $since) ${RANGE}
      coverage: attributionCoverage {
        total attributed byProvider { provider total attributed } byKind { kind total attributed }
        bySource { source items } gaps { provider repo scopeType items advice }
      }
      exchange: teamExchange(since: $since) { from ${NAME} to ${NAME} items partial }
      flow: teamFlow(since: $since) { team ${NAME} throughput cycleTimeP50Hours cycleTimeP85Hours partial }
    }`,
    variables: () => ({ since: since() }),
    tags: overview,
  },
  {
    name: "catalog",
    query: `query TeamCatalog { ${COMMON} ${DUPLICATES}
      teams {
        id key name label description policy origins { provider host key name gone } fallbacks { scopeId }
        members { ${RECORD} name identity identities email } ownership { ${RECORD} kind title priority mirrored }
      }
      imports: teamImports { provider connection enabled importedAt error notes }
      projects { key name }
    }`,
    tags: catalog,
  },
  {
    name: "rules",
    query: `query TeamRules { ${COMMON}
      fallbacks { id scopeType scopeId team ${NAME} reason priority matchedItems }
      sharedRepos { repo shared byDefault } aliases { alias canonical } bots
    }`,
    tags: rules,
  },
  {
    name: "changes",
    query: `query TeamChanges($status: DriftStatus!) { ${COMMON}
      changes: driftChanges(status: $status) { changeId team ${NAME} provider field target oldValue newValue added removed holds seenAt }
    }`,
    variables: () => ({ status: chosenStatus() }),
    tags: changes,
  },
];

/** @param {Overview} data */
function overview(data) {
  // A backfill can end between the reads of the figures and of the range. The figures then know best.
  const overtaken = data.range.complete && [...data.exchange, ...data.flow].some((each) => each.partial);
  const range = overtaken ? { ...data.range, complete: false, fetching: true } : data.range;
  return [
    coverage(data),
    h("section.block", { "aria-label": "Flow" },
      h("div.spread", h("h2", "Flow"), periodTabs()),
      h("div.period", { "aria-busy": data.days !== days() },
        periodNotice(range),
        h("div.charts", exchange({ ...data, range }), quadrant({ ...data, range })))),
  ];
}
