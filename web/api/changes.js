import { graphql } from "./graphql.js";

/** It names every item that changes, whatever its kind or view. */
export const CHANGES = graphql("subscription Changed($since: String) { update: changedItems(since: $since) { revision reset ids } }");
