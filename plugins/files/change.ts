// Write and Edit. Each plans the file's new text; previewing and saving are the same for both.
import type { AgentContext, ToolOutput } from "jig";
import { unifiedDiff } from "../_kit/diff.ts";
import { JigError } from "../_kit/error.ts";
import { followLinks, stat, writeAtomic } from "../_kit/file.ts";
import { limiter } from "../_kit/limiter.ts";
import { locate, shorten } from "../_kit/path.ts";
import { count, sha256 } from "../_kit/text.ts";
import { markSeen, MAX_FILE_BYTES, mustBeFresh } from "./seen.ts";
import { inStyleOf, type Replacement, splice } from "./splice.ts";

/** A longer diff is shown for approval, but not stored with the session. */
const MAX_STORED_DIFF = 256 * 1024;

export type WriteInput = { file_path: string; content: string };
export type EditInput = { file_path: string } & Replacement;

/** Gets the file's text, or `undefined` if there is no such file. */
type Planner<Input> = (input: Input, before: string | undefined) => { text: string; summary: string };

interface ChangeTool<Input> {
  run(input: Input, context: AgentContext): Promise<ToolOutput>;
  preview(input: Input, context: AgentContext): Promise<string>;
}

/** For each conversation, the call that the user was last shown and a hash of the diff that they saw. */
const shown = new Map<string, { callId: string | undefined; hash: string }>();

/** Several agents may change one file, and none may write between another's reading and writing. */
const oneAtATime = limiter(1);

async function load(path: string, name: string, context: AgentContext): Promise<string | undefined> {
  const info = stat(path);
  if (!info) return undefined;
  if (!info.isFile) throw new JigError("tool", `${name} is not a regular file.`);
  if (info.size > MAX_FILE_BYTES) {
    throw new JigError("tool", `${name} is over 32 MiB, too large to change with this tool.`);
  }
  // Whether an edit matches would give the content away.
  const [reading] = await context.permits("Read", [{ file_path: name }]);
  if (reading.decision === "deny") throw new JigError("refused", `Changing a file means reading it. ${reading.reason}`);
  const bytes = Deno.readFileSync(path);
  await mustBeFresh(path, bytes, context);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new JigError("tool", `${name} is not UTF-8 text, so it was left alone: saving it would damage other bytes.`);
  }
}

function changeTool<Input extends { file_path: string }>(planner: Planner<Input>): ChangeTool<Input> {
  async function plan(
    input: Input,
    context: AgentContext,
  ): Promise<{ path: string; text: string; summary: string; diff: string }> {
    const path = followLinks(locate(input.file_path, context));
    const before = await load(path, input.file_path, context);
    const { text, summary } = planner(input, before);
    return { path, text, summary, diff: unifiedDiff(shorten(path, context.project).replace(/^\//, ""), before, text) };
  }
  return {
    async preview(input, context) {
      const { diff } = await plan(input, context);
      shown.set(context.sessionId, { callId: context.callId, hash: await sha256(diff) });
      return diff;
    },
    run: (input, context) =>
      oneAtATime(async () => {
        const { path, text, summary, diff } = await plan(input, context);
        const approved = shown.get(context.sessionId);
        shown.delete(context.sessionId);
        if (approved && approved.callId === context.callId && approved.hash !== await sha256(diff)) {
          throw new JigError("stale", `${input.file_path} changed while the user was deciding. Read it again first.`);
        }
        context.signal.throwIfAborted();
        const bytes = new TextEncoder().encode(text);
        writeAtomic(path, bytes);
        await markSeen(path, bytes, context);
        return { text: summary, diff: diff.length <= MAX_STORED_DIFF ? diff : undefined };
      }),
  };
}

export const write: ChangeTool<WriteInput> = changeTool(({ file_path, content }, before) => ({
  text: inStyleOf(before ?? "", content),
  summary: `${before === undefined ? "Created" : "Replaced"} ${file_path}.`,
}));

export const edit: ChangeTool<EditInput> = changeTool((input, before) => {
  if (before === undefined) throw new JigError("tool", `There is no file ${input.file_path}. Write creates one.`);
  const { text, times } = splice(before, input);
  return { text, summary: `Edited ${input.file_path}${times > 1 ? ` in ${count(times, "place")}` : ""}.` };
});
