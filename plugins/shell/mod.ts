import type { AgentContext, Child, HookOutput, HookPayload, Plugin, SpawnOptions, ToolOutput } from "jig";
import { controlFilter } from "../_kit/controls.ts";
import { ifExists, readText } from "../_kit/file.ts";
import { notesOf } from "../_kit/notes.ts";
import { isInside } from "../_kit/path.ts";
import { randomId, shellQuote } from "../_kit/text.ts";
import { Capture } from "./capture.ts";
import { endJobs, kill, type Note, poll, startJob } from "./jobs.ts";

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 600;
/** Nobody is there to press a key. */
const UNATTENDED = { PAGER: "cat", GIT_PAGER: "cat", GIT_EDITOR: "true", GIT_TERMINAL_PROMPT: "0", TERM: "dumb" };

interface Input {
  command: string;
  timeout?: number;
  run_in_background?: boolean;
  /** Set by {@link fillInFolder}, never by the model. */
  cwd?: string;
}

/** The rules and the user must see where a command will run, so the remembered folder becomes an argument. */
async function fillInFolder({ tool_arguments }: HookPayload, context: AgentContext): Promise<HookOutput> {
  const { project } = context, notes = notesOf<Note>(context);
  const remembered = (await notes.read()).findLast(({ cwd }) => cwd)?.cwd;
  const wanted = remembered && isInside(remembered, project) ? remembered : context.cwd;
  const { cwd: asked, ...input } = JSON.parse(tool_arguments!);
  if (asked && asked !== wanted) return { abort: true, reason: "Bash takes no cwd. Start the command with `cd`." };
  const gone = wanted !== project && (await context.process.run("test", ["-d", wanted])).code !== 0;
  if (gone) await notes.add({ cwd: project });
  const cwd = gone ? project : wanted;
  return {
    tool_arguments: JSON.stringify({ ...input, cwd: cwd === context.cwd ? undefined : cwd }),
    additional_context: gone ? `[${wanted} no longer exists, so this ran in ${project}.]` : undefined,
  };
}

/** Other agents count in milliseconds, and models bring the habit along. */
function secondsOf(timeout = DEFAULT_SECONDS): number {
  return Math.min(timeout < 1000 ? timeout : timeout / 1000, MAX_SECONDS);
}

/** `prelude` goes on the command's first line, so that bash's line numbers stay true. */
function spawn({ command, cwd }: Input, prelude: string, options: SpawnOptions, context: AgentContext): Promise<Child> {
  const filter = controlFilter();
  return context.process.spawn("bash", ["-s"], {
    ...options,
    cwd: cwd ?? context.cwd,
    env: UNATTENDED,
    // The script comes as input, since an argument may not be long, and `eval` gives the command an empty one instead.
    input: `exec 2>&1; ${prelude}eval ${shellQuote(command)} </dev/null\n`,
    onStdout: (chunk) => options.onStdout?.(filter(chunk.replace(/\r+\n?/g, "\n"))),
  });
}

async function bash(input: Input, context: AgentContext): Promise<ToolOutput | string> {
  if (input.run_in_background) {
    return await startJob(input.command, (onStdout) => spawn(input, "", { onStdout }, context), context);
  }
  const { signal } = context;
  const seconds = secondsOf(input.timeout);
  const start = input.cwd ?? context.cwd;
  const endedIn = `${context.folders.cache}/${randomId()}`;
  const output = new Capture();
  const onStdout = (text: string): void => {
    output.add(text);
    context.progress(text.slice(-2000).toWellFormed());
  };
  const prelude = `trap ${shellQuote(`pwd -P >${shellQuote(endedIn)} 2>/dev/null`)} EXIT; `;
  const child = await spawn(input, prelude, { onStdout, signal, timeoutMs: seconds * 1000 }, context);
  const { code, timedOut } = await child.wait();

  const remarks = [await remember(readText(endedIn)?.replace(/\n$/, ""), start, context)];
  ifExists(() => Deno.removeSync(endedIn));
  if (signal.aborted) remarks.push("Interrupted.");
  else if (timedOut) remarks.push(`Timed out after ${seconds} s, and was ended.`);
  else if (code !== 0) remarks.push(`Exit status ${code}.`);
  const text = [output.text().trimEnd(), ...remarks.map((remark) => remark && `[${remark}]`)].filter(Boolean).join(
    "\n",
  );
  return { text, isError: code !== 0 || timedOut };
}

async function remember(end: string | undefined, start: string, context: AgentContext): Promise<string | undefined> {
  if (!end || end === start) return undefined;
  if (!isInside(end, context.project)) return `${end} is outside the project, so the next command starts in ${start}.`;
  await notesOf<Note>(context).add({ cwd: end });
  return `Now in ${end}.`;
}

export default {
  tools: { Bash: { run: bash }, BashOutput: { run: poll }, BashKill: { run: kill } },
  events: { pre_tool_execution: fillInFolder, session_end: (_, context) => endJobs(context) },
} satisfies Plugin;
