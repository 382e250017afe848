import type { AgentContext } from "jig";
import { shorten } from "../_kit/path.ts";
import { findFiles, readable } from "./find.ts";

const MAX_LISTED = 500;

export interface GlobInput {
  pattern: string;
  path?: string;
}

export async function glob({ pattern, path: folder = "." }: GlobInput, context: AgentContext): Promise<string> {
  const found = findFiles(folder, pattern, false, context).map(({ path }) => path);
  const listed: string[] = [];
  while (found.length && listed.length <= MAX_LISTED) {
    listed.push(...await readable(found.splice(0, MAX_LISTED), folder, context));
  }
  const lines = listed.slice(0, MAX_LISTED).map((path) => shorten(path, context.cwd));
  if (listed.length > MAX_LISTED) {
    lines.push(`[Only the first ${MAX_LISTED} are shown. Narrow the pattern or the path.]`);
  }
  return lines.join("\n") ||
    `No files match.${pattern.includes("/") ? "" : ` To search subfolders too, use **/${pattern}.`}`;
}
