// One matcher gives every result. ripgrep, where it is installed, only rules files out faster.
import type { AgentContext } from "jig";
import { JigError, messageOf } from "../_kit/error.ts";
import { shorten } from "../_kit/path.ts";
import { binaryType } from "../_kit/sniff.ts";
import { findFiles, readable } from "./find.ts";
import { chunksOf, clip, linesOf } from "./lines.ts";
import { narrow } from "./ripgrep.ts";

const DEFAULT_LIMIT = 200;
const MAX_LIMIT = 2000;
const SHOWN_LENGTH = 500;
/** How much of one line is searched. */
const SEARCHED_LENGTH = 1024 * 1024;

export interface GrepInput {
  pattern: string;
  path?: string;
  glob?: string;
  output_mode?: "content" | "files_with_matches" | "count";
  ignore_case?: boolean;
  context?: number;
  head_limit?: number;
  offset?: number;
}

function compile({ pattern, ignore_case }: GrepInput): RegExp {
  const source = pattern.replace(/^\(\?i\)/, "");
  const flags = ignore_case || source !== pattern ? "is" : "s";
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode refuses harmless things such as `\-` and a lone `{`.
    try {
      return new RegExp(source, flags);
    } catch (error) {
      throw new JigError("tool", messageOf(error));
    }
  }
}

/** The result lines of one file. A match and the lines around it are one entry. */
function* search(path: string, name: string, regex: RegExp, input: GrepInput): Generator<string> {
  const { output_mode: mode = "content", context: around = 0 } = input;
  const text = function* (): Generator<Uint8Array> {
    let first = true;
    for (const chunk of chunksOf(path)) {
      if (first && binaryType(chunk)) return;
      first = false;
      yield chunk;
    }
  };
  let entry: string[] = [], before: string[] = [];
  let number = 0, matches = 0, after = 0;
  for (const line of linesOf(text(), SEARCHED_LENGTH)) {
    number++;
    if (regex.test(line)) {
      matches++;
      if (mode === "files_with_matches") return yield name;
      if (mode === "count") continue;
      if (entry.length) yield entry.join("\n");
      entry = [...before, `${name}:${number}:${clip(line, SHOWN_LENGTH)}`];
      before = [];
      after = around;
    } else if (around) {
      (after-- > 0 ? entry : before).push(`${name}-${number}-${clip(line, SHOWN_LENGTH)}`);
      if (before.length > around) before.shift();
    }
  }
  if (entry.length) yield entry.join("\n");
  if (mode === "count" && matches) yield `${name}:${matches}`;
}

export async function grep(input: GrepInput, context: AgentContext): Promise<string> {
  const { path: folder = ".", offset = 0 } = input;
  const limit = Math.min(input.head_limit ?? DEFAULT_LIMIT, MAX_LIMIT);
  const regex = compile(input);
  const files = findFiles(folder, input.glob, true, context).filter(({ isLink }) => !isLink).map(({ path }) => path);
  const entries: string[] = [];
  let skipped = 0;
  for await (const path of narrow(files, regex, context)) {
    let allowed = false;
    try {
      for (const entry of search(path, shorten(path, context.cwd), regex, input)) {
        if (!(allowed ||= (await readable([path], folder, context)).length > 0)) break;
        if (skipped++ < offset) continue;
        if (entries.length === limit) {
          return `${entries.join("\n")}\n[There is more. Narrow the search, or pass offset ${offset + limit}.]`;
        }
        entries.push(entry);
      }
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound || error instanceof Deno.errors.PermissionDenied)) throw error;
    }
  }
  return entries.join("\n") || "No matches.";
}
