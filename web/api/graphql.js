// This module ties each GraphQL operation to the types that scripts/graphql-types.js generates for it.

/** @import { Operations } from "#graphql" */

/**
 * An operation is only its text at run time. The other member exists for the type checker.
 * @template Result, Variables
 * @typedef {string & {types: (variables: Variables) => Result}} Operation
 */

/**
 * @template O
 * @typedef {O extends Operation<infer Result, never> ? Result : never} ResultOf
 */

/**
 * @template O
 * @typedef {O extends Operation<unknown, infer Variables> ? Variables : never} VariablesOf
 */

/**
 * Marks text as an operation. If the type checker refuses the text, run `npm run check`.
 * @template {keyof Operations} Text @param {Text} text
 */
export function graphql(text) {
  return /** @type {Operation<Operations[Text]["result"], Operations[Text]["variables"]>} */ (/** @type {string} */ (text));
}
