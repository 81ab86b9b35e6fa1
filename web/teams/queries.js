// Each tab of the Teams page reads all that it shows with one of these queries.

/** @import { ResultOf } from "../api/graphql.js" */
import { RANGE } from "../api/data-range.js";
import { graphql } from "../api/graphql.js";
import { KNOWN_TEAM, NAME } from "./names.js";

const COMMON = "names: teams { ...KnownTeam } pending: driftChanges { changeId }";
const DUPLICATES = "duplicates: teams { id name: label duplicateOf { id name: label } }";
const RECORD = "id imported validFrom";

export const OVERVIEW = graphql(`query TeamFigures($since: DateTime) { ${COMMON} ${DUPLICATES}
  range: dataRange(since: $since) ${RANGE}
  coverage: attributionCoverage {
    total attributed byProvider { provider total attributed } byKind { kind total attributed }
    bySource { source items } gaps { provider repo scopeType items advice }
  }
  exchange: teamExchange(since: $since) { from ${NAME} to ${NAME} items partial }
  flow: teamFlow(since: $since) { team ${NAME} throughput cycleTimeP50Hours cycleTimeP85Hours partial }
} ${KNOWN_TEAM}`);

export const CATALOG = graphql(`query TeamCatalog { ${COMMON} ${DUPLICATES}
  teams {
    id key name label description policy origins { provider host key name gone } fallbacks { scopeId }
    members { ${RECORD} name identity identities email } ownership { ${RECORD} kind title priority mirrored }
  }
  imports: teamImports { provider connection enabled importedAt error notes }
  projects { key name }
} ${KNOWN_TEAM}`);

export const RULES = graphql(`query TeamRules { ${COMMON}
  fallbacks { id scopeType scopeId team ${NAME} reason priority matchedItems }
  sharedRepos { repo shared byDefault } aliases { alias canonical } bots
} ${KNOWN_TEAM}`);

export const CHANGES = graphql(`query TeamChanges($status: DriftStatus!) { ${COMMON}
  changes: driftChanges(status: $status) { changeId team ${NAME} provider field target oldValue newValue added removed holds seenAt }
} ${KNOWN_TEAM}`);

/**
 * @typedef {ResultOf<typeof OVERVIEW>} Overview
 * @typedef {Pick<Overview, "names" | "pending">} Common Every tab reads these.
 * @typedef {Pick<Overview["coverage"], "total" | "attributed">} Share
 * @typedef {Overview["coverage"]["gaps"][number]} Gap
 * @typedef {Overview["exchange"][number]} Exchange
 * @typedef {Overview["flow"][number]} Flow
 * @typedef {Overview["duplicates"][number]} Duplicate
 *
 * @typedef {ResultOf<typeof CATALOG>} Catalog
 * @typedef {Catalog["teams"][number]} Team
 * @typedef {Team["ownership"][number]} Ownership
 * @typedef {Team["members" | "ownership"][number]} TeamRecord
 * @typedef {Catalog["imports"][number]} TeamImport
 *
 * @typedef {ResultOf<typeof RULES>} Rules
 *
 * @typedef {ResultOf<typeof CHANGES>} Changes
 * @typedef {Changes["changes"][number]} Change
 */
