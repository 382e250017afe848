// What a reply proposes, in the form that is stored with it, and the one place where a proposal reaches the disk.
import { JigError, messageOf } from "../../_kit/error.ts";
import { ifExists, stat, withLock, writeAtomic } from "../../_kit/file.ts";
import { ancestors, isInside } from "../../_kit/path.ts";
import { count, shortHash } from "../../_kit/text.ts";
import type { Proposal, Reply } from "../messages.ts";
import { readSource, realName, Snapshot } from "../project_files.ts";
import { folderOf, type PatchContext } from "../state.ts";
import { type Change, diffOf, evaluate } from "./draft.ts";
import { CLOSER } from "./parse.ts";

/** `cut` says why the reply ended early. Blocks may be missing from such a reply, however whole the others are. */
export async function propose(
  context: PatchContext,
  { content, cut }: Pick<Reply, "content" | "cut">,
  snapshot = new Snapshot(context.project),
): Promise<Proposal> {
  const { blocks, changes, failure, strayCloser } = evaluate(content, snapshot);
  if (cut) return { blocks, failure: { code: "truncated", reason: cut } };
  if (failure) return { blocks, failure };
  if (strayCloser) context.warn(`A "${CLOSER}" line stands outside any block, so the diff may lack a change.`);
  const bases = changes.map(({ name, before }) => ({ name, hash: hashOf(before) }));
  return { blocks, bases, diff: diffOf(changes, await gitPrefix(context)) };
}

/** `git apply` silently skips a path that does not start at the repository's root, which may lie above the project. */
async function gitPrefix({ project, process }: PatchContext): Promise<string> {
  if (stat(`${project}/.git`)) return "";
  const git = await process.run("git", ["rev-parse", "--show-prefix"], { cwd: project }).catch(() => undefined);
  return git?.code === 0 ? git.stdout.replace(/\n$/, "") : "";
}

function hashOf(text: string | undefined): string | null {
  return text === undefined ? null : `${text.length}-${shortHash(text)}`;
}

/** Writes all of a reply's changes or none, and only to files that are as they were when its diff was made. */
export function applyProposal(context: PatchContext, reply: string, { bases }: Proposal): Promise<void> {
  const { project } = context;
  const refuse = (why: string): JigError =>
    new JigError("changed", `Nothing was applied: ${why}. \`jig last --recompute\` matches against today's files.`);
  return withLock(`${folderOf(context)}/apply.lock`, () => {
    if (!bases) throw refuse("it is not known which files this diff was made from");
    const isAsItWas = ({ name, hash }: typeof bases[0]): boolean =>
      realName(project, name) === name && hashOf(readSource(`${project}/${name}`)?.text) === hash;
    const moved = bases.filter((base) => !isAsItWas(base)).map(({ name }) => name);
    if (moved.length) throw refuse(`${moved.join(", ")} changed since the diff was made`);
    const { changes } = evaluate(reply, new Snapshot(project));
    const sameFiles = changes.length === bases.length && changes.every(({ name }, i) => name === bases[i].name);
    if (!sameFiles) throw refuse("the project changed since the diff was made");
    writeChanges(project, changes);
    if (changes.length) context.io?.note(`Applied to ${count(changes.length, "file")}.`);
  });
}

function writeChanges(project: string, changes: Change[]): void {
  const undo: (() => void)[] = [];
  // Deletions go last, so that a crash midway has destroyed as little as it can.
  for (const { name, before, after } of changes.toSorted((a, b) => Number(!a.after) - Number(!b.after))) {
    const path = `${project}/${name}`;
    try {
      const mode = stat(path)?.mode ?? undefined;
      const made = ancestors(path).slice(1).filter((folder) => isInside(folder, project) && !stat(folder));
      undo.push(() => made.forEach((folder) => ifExists(() => Deno.removeSync(folder))));
      if (after === undefined) Deno.removeSync(path);
      else writeAtomic(path, after);
      undo.push(() => before === undefined ? Deno.removeSync(path) : writeAtomic(path, before, { mode }));
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw new JigError("file", `Nothing was applied, because ${name} cannot be changed: ${messageOf(error)}`);
    }
  }
}
