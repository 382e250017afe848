// The plugin API. It is types alone: a plugin is handed all that it may use as arguments.
import type { HookEvent, HookOutput, HookPayload } from "../hook/hook.ts";
import type { Verdict } from "../permission/verdict.ts";
import type { Child, Finished, SpawnOptions } from "../process.ts";
import type { ToolOutput } from "../tool.ts";

/** What a plugin's `mod.ts` exports by default: the code for what its manifest declares. */
export interface Plugin<Settings = Record<string, unknown>> {
  /** By the command's name. */
  commands?: Record<string, CommandHandler<Settings>>;
  /** By the tool's name. */
  tools?: Record<string, ToolHandler<Settings>>;
  /** By the event's name. What an `observe` handler returns is ignored. */
  events?: { [Event in HookEvent]?: EventHandler<Settings> };
}

/** A command returns data, and a separate function renders it, so `--json`, scripts and tools need no more code. */
export interface CommandHandler<Settings = Record<string, unknown>> {
  /** Gets the arguments and flags by name. What it throws fails the command. */
  run(args: object, context: Context<Settings>): unknown;
  /** The text for people. Without it, only `--json` prints anything. */
  render?(data: unknown, view: View): string;
  /** The exit status. Default 0. */
  exitCode?(data: unknown): number;
}

/** Where a command's result is shown. */
export interface View {
  /** The arguments that the command ran with. */
  args: Record<string, unknown>;
  /** Whether the output goes to a terminal. */
  terminal: boolean;
  /** Whether it may be coloured. */
  color: boolean;
  /** The terminal's width; `Infinity` in a pipe. */
  columns: number;
}

/** The code of a tool. Its arguments have passed its schema and the permission rules. */
export interface ToolHandler<Settings = Record<string, unknown>> {
  /** Does the work. What it throws becomes a failed result, which the model reads. */
  run(input: object, context: AgentContext<Settings>): string | ToolOutput | Promise<string | ToolOutput>;
  /** The diff that the call would make, shown when the user is asked. */
  preview?(input: object, context: AgentContext<Settings>): string | undefined | Promise<string | undefined>;
}

/** The code for an event. */
export type EventHandler<Settings = Record<string, unknown>> = (
  payload: HookPayload,
  context: AgentContext<Settings>,
) => HookOutput | void | Promise<HookOutput | void>;

/** What every call into a plugin is given. A service that the manifest does not grant refuses each call. */
export interface Context<Settings = Record<string, unknown>> {
  /** The folder that relative paths start from. */
  cwd: string;
  /** The project's root. */
  project: string;
  /** The user's home. */
  home: string;
  /** The plugin's own folders, which it may always read and write. */
  folders: { data: string; cache: string };
  /** The variables that `permissions.env` lists. */
  env: Record<string, string | undefined>;
  /** The plugin's section of the settings, with the defaults of its schema. */
  settings: Settings;
  /** Aborted when the user cancels. */
  signal: AbortSignal;
  /** Shows what a long call is doing. */
  progress(text: string): void;
  /** Tells the user something beside the result. */
  warn(text: string): void;
  /** Starts the programs that `permissions.run` lists. */
  process: ProcessService;
  /** What the rules say about each of these calls of a tool. Needs `host: [permits]`. */
  permits(tool: string, inputs: Record<string, unknown>[]): Promise<Verdict[]>;
}

/** What a tool or an event handler is given. */
export interface AgentContext<Settings = Record<string, unknown>> extends Context<Settings> {
  /** The conversation's id. */
  sessionId: string;
  /** The id of the call, in a tool. */
  callId?: string;
  /** The plugin's own entries in this conversation. They are stored with it, and come back when it is resumed. */
  notes: {
    /** All of them, oldest first. */
    read(): Promise<unknown[]>;
    /** Adds one, which must be JSON. */
    add(data: unknown): Promise<void>;
  };
}

/** Runs programs. In an agent's turn their environment lacks the providers' keys. */
export interface ProcessService {
  /** Runs a program to its end. */
  run(program: string, args: string[], options?: Omit<SpawnOptions, "onStdout" | "onStderr">): Promise<Finished>;
  /** Starts a program, which is ended when jig ends at the latest. */
  spawn(program: string, args: string[], options?: SpawnOptions): Promise<Child>;
}
