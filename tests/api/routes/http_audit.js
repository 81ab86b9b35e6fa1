// Prints the results of graphql-http's server audit: node http_audit.js URL [ACCEPT]
// ACCEPT is sent wherever an audit names no media type itself.
import { auditServer } from "graphql-http";

const [url, accept] = process.argv.slice(2);
const fetchFn = (target, options = {}) =>
  fetch(target, { ...options, headers: { accept, ...options.headers } });

const results = await auditServer(accept ? { url, fetchFn } : { url });
console.log(JSON.stringify(results, ["id", "name", "status", "reason"]));
