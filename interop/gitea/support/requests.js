// What people ask of a code forge, each with the tools that would do it.

/** @typedef {Record<string, string[]>} Requests */

/**
 * Written without sight of Gitea's API or of the ranking.
 * @type {Requests}
 */
export const REQUESTS = {
  "make a new repo": ["repository_create_current_user_repo"],
  "report a bug in a project": ["issue_create"],
  "show me the open pull requests": ["repository_list_pull_requests"],
  "merge a pull request": ["repository_merge_pull_request"],
  "leave a comment on an issue": ["issue_create_comment"],
  "read a file from a repository": ["repository_get_raw_file", "repository_get_contents"],
  "what branches does this repo have": ["repository_list_branches"],
  "give someone access to my repository": ["repository_add_collaborator"],
  "publish a new release": ["repository_create_release"],
  "see the latest commits": ["repository_get_all_commits"],
};

/**
 * Written in the same way. Do not tune against these: they show whether a change is general.
 * @type {Requests}
 */
export const HELD_OUT = {
  "delete a repository": ["repository_delete"],
  "fork a project": ["repository_create_fork"],
  "star a repo": ["user_current_put_star"],
  "close an issue": ["issue_edit"],
  "put a label on an issue": ["issue_add_label"],
  "open a pull request": ["repository_create_pull_request"],
  "approve a pull request": ["repository_create_pull_review", "repository_submit_pull_review"],
  "which files did this pull request change": ["repository_get_pull_request_files"],
  "start a new branch": ["repository_create_branch"],
  "remove an old branch": ["repository_delete_branch"],
  "who am I logged in as": ["user_get_current"],
  "find a repository by name": ["repository_search"],
  "set up a webhook for a repo": ["repository_create_hook"],
  "add my ssh key": ["user_current_post_key"],
  "create an organisation": ["organization_create"],
  "add a person to a team": ["organization_add_team_member"],
  "check my notifications": ["notification_notify_get_list", "notification_notify_new_available"],
  "attach a screenshot to an issue": ["issue_create_attachment"],
  "write a new wiki page": ["repository_create_wiki_page"],
  "download the source code as a zip": ["repository_get_archive"],
};
