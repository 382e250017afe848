import { basename } from "./path.ts";
import { shortHash } from "./text.ts";

/** The folder in a project that holds teammates' checkouts. */
export const WORKTREES = ".worktrees";

/** The name of the folder that holds what is stored for a project. Stored data depends on it, so it never changes. */
export function projectKey(project: string): string {
  return `${basename(project).replace(/[^\w-]/g, "_").slice(0, 40)}-${shortHash(project)}`;
}
