import type { AgentContext } from "jig";
import { JigError } from "../_kit/error.ts";
import { stat } from "../_kit/file.ts";
import { WORKTREES } from "../_kit/project.ts";
import { shellQuote } from "../_kit/text.ts";

/**
 * Gives the folder of a teammate's worktree, which is the same if it is started again.
 * It is made through the Bash tool, so that the rules, plan mode and the user have their say.
 */
export async function worktreeFor(name: string, { project, sessionId, callTool }: AgentContext): Promise<string> {
  const id = `${name}-${sessionId.slice(0, 6)}`;
  const folder = `${project}/${WORKTREES}/${id}`;
  if (stat(`${folder}/.git`)) return folder;
  const made = await callTool("Bash", { command: `git worktree add --quiet -b jig/${id} ${shellQuote(folder)}` });
  if (made.isError) throw new JigError("tool", `The worktree was not made. ${made.text}`);
  try {
    Deno.writeTextFileSync(`${project}/${WORKTREES}/.gitignore`, "*\n", { createNew: true });
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
  }
  return folder;
}
