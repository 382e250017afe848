// The files that Glob and Grep look at, and which of them the model may be told about.
import type { AgentContext } from "jig";
import { Minimatch } from "minimatch";
import { JigError } from "../_kit/error.ts";
import { followLinks, stat } from "../_kit/file.ts";
import { basename, isInside, locate, shorten } from "../_kit/path.ts";
import { walk } from "../_kit/walk.ts";

const MAX_FILES = 500_000;

/** `pattern` is relative to the folder. With `anyDepth`, one without a slash matches a file's name wherever it is. */
export function findFiles(
  folder: string,
  pattern: string | undefined,
  anyDepth: boolean,
  context: AgentContext,
): { path: string; isLink: boolean }[] {
  const root = locate(folder, context);
  const info = stat(root);
  if (!info) throw new JigError("tool", `There is no file or folder ${folder}.`);
  if (!info.isDirectory) return info.isFile ? [{ path: root, isLink: false }] : [];
  const relative = shorten(pattern ?? "**", root).replace(/^\.\//, "");
  if (/^(\/|~\/|\.\.\/)/.test(relative)) {
    throw new JigError("tool", "The pattern leads out of the folder. Give that folder as path.");
  }
  const byName = anyDepth && !relative.includes("/");
  const matcher = new Minimatch(relative, { dot: true, nocomment: true, braceExpandMax: 1000 });
  const enter = (path: string): boolean => byName || matcher.negate || matcher.match(shorten(path, root), true);
  const files = [];
  let seen = 0;
  for (const file of walk(root, { project: context.project, enter })) {
    if (++seen > MAX_FILES) {
      throw new JigError("tool", `${folder} holds over ${MAX_FILES} files. Search a smaller folder.`);
    }
    if (!pattern || matcher.match(byName ? basename(file.path) : shorten(file.path, root))) files.push(file);
  }
  return files;
}

/**
 * Keeps the paths that the model may read. The search of `folder` was allowed, so its files need no approval of
 * their own; but a deny rule, a secret, or a link that leads elsewhere still counts.
 */
export async function readable(paths: string[], folder: string, context: AgentContext): Promise<string[]> {
  const root = followLinks(locate(folder, context));
  const verdicts = await context.permits("Read", paths.map((file_path) => ({ file_path })));
  return paths.filter((path, i) => {
    const { decision, rules } = verdicts[i];
    return decision === "allow" || (decision === "ask" && rules !== undefined && isInside(followLinks(path), root));
  });
}
