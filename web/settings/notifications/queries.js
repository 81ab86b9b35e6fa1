/** @import { ItemFilter } from "#graphql" */
/** @import { ResultOf } from "../../api/graphql.js" */
import { graphql } from "../../api/graphql.js";
import { KNOWN_TEAM } from "../../teams/names.js";

export const READ = graphql(`query Notifications {
  destinations { name type }
  rules: notificationRules {
    id name destination filter events reviewWaitHours failingScopes paused version digestDueAt
    digest { at timeZone weekdaysOnly }
    notifications { id type status error failures createdAt dueAt counts { kind count } }
  }
}`);
export const TEAMS = graphql(`query NotificationTeams { teams { ...KnownTeam } } ${KNOWN_TEAM}`);
export const SAVE = graphql(`mutation SaveNotificationRule($id: ID, $rule: NotificationRuleInput!, $version: String) {
  saveNotificationRule(id: $id, rule: $rule, version: $version) { id }
}`);
export const PAUSE = graphql("mutation PauseNotificationRule($id: ID!, $paused: Boolean!) { pauseNotificationRule(id: $id, paused: $paused) { id } }");
export const DELETE = graphql("mutation DeleteNotificationRule($id: ID!) { deleteNotificationRule(id: $id) { id } }");
export const TEST = graphql("mutation TestNotificationRule($id: ID!) { testNotificationRule(id: $id) { id } }");
export const RESEND = graphql("mutation ResendNotification($id: ID!) { resendNotification(id: $id) { id } }");

/**
 * @typedef {ResultOf<typeof READ>["rules"][number]} Rule
 * @typedef {ResultOf<typeof READ>["destinations"][number]} Destination
 * @typedef {Rule["notifications"][number]} Notification
 */

/** @param {Rule | undefined} rule */
export function storedFilter(rule) {
  return /** @type {ItemFilter} */ (rule?.filter ?? {});
}
