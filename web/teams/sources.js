/** These are the titles of the attribution sources, highest precedence first. @type {Record<string, string>} */
export const SOURCES = {
  NATIVE_TEAM: "Its own team",
  ISSUE_PROJECT: "Project key",
  PROJECT_OWNERSHIP: "Project owner",
  REPO_OWNERSHIP: "Repository owner",
  ASSIGNEE_MEMBERSHIP: "Assignee’s team",
  LINKED_ISSUE: "Linked issue",
  MANUAL_FALLBACK: "Fallback rule",
  UNASSIGNED: "No team",
};
