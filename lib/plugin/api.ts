// The plugin API. It is types alone: a plugin is handed all that it may use as arguments.
import type { FormField } from "../agent/protocol.ts";
import type { ModelSettings } from "../config/settings.ts";
import type { MessageRef } from "../session/log.ts";
import type { StoredMessage } from "../session/message.ts";
import type { HookEvent, HookOutput, HookPayload } from "../hook/hook.ts";
import type { Verdict } from "../permission/verdict.ts";
import type { ToolOutput } from "../tool.ts";
import type {
  AgentService,
  CommandService,
  ConfigService,
  ModelService,
  ProcessService,
  SessionService,
  TerminalService,
} from "./service_api.ts";

/** What a plugin's `mod.ts` exports by default: the code for what its manifest declares. */
export interface Plugin<Settings = Record<string, unknown>> {
  /** By the command's name. */
  commands?: Record<string, CommandHandler<Settings>>;
  /** By the tool's name. */
  tools?: Record<string, ToolHandler<Settings>>;
  /** By the event's name. What an `observe` handler returns is ignored. */
  events?: { [Event in HookEvent]?: EventHandler<Settings> };
  /** For a manifest that `provides` commands. */
  provider?: CommandProvider<Settings>;
  /** Runs the tools that the plugin's `turn_start` handler has given. */
  providedTool?(name: string, input: object, context: AgentContext<Settings>): ReturnType<ToolHandler["run"]>;
  /** Work for `context.parallel`, by name. */
  tasks?: Record<string, (input: never, context: Context<Settings>) => unknown>;
}

/** Commands whose names are known only at run time. They never shadow a declared one. */
export interface CommandProvider<Settings = Record<string, unknown>> {
  /** The names, for help, completion and suggestions. */
  list(context: Context<Settings>): Provided[] | Promise<Provided[]>;
  /** Runs one with the words as they were typed, and gives its exit status; or `undefined` if the name is not its own. */
  run(name: string, words: string[], context: Context<Settings>): Promise<number | undefined>;
}

/** A command that a plugin provides. */
export interface Provided {
  /** One word. */
  name: string;
  /** One line. */
  description: string;
  /** What `jig help NAME` shows. Without it, the command is run with `--help`. */
  help?: string;
  /** Set it if only files follow the name. Default: Tab offers files and the provided names. */
  complete?: "files";
  /** A variable for the lines of the REPL and its shell. Its name starts with `J_`. */
  variable?: { name: string; value: string };
}

/** The streams of a command that the user typed. */
export interface Io {
  /** Where the output goes; `undefined` under `--json`, when the command should print nothing itself. */
  view: Omit<View, "args"> | undefined;
  /** Whether somebody is there to answer a question. */
  interactive: boolean;
  /** All that is piped in; `undefined` if the input is a terminal. */
  input(): Promise<string | undefined>;
  /** The next piece of the input as it arrives, in place of `input`; `undefined` at its end. */
  read(): Promise<string | undefined>;
  /** Writes to stdout before the command has ended. A terminal gets no control sequence but colours. */
  print(text: string): void;
  /** Writes a line to stderr that is no warning, such as a total. */
  note(text: string): void;
}

/** A command returns data, and a separate function renders it, so `--json`, scripts and tools need no more code. */
export interface CommandHandler<Settings = Record<string, unknown>> {
  /** Gets the arguments and flags by name. What it throws fails the command. */
  run(args: object, context: Context<Settings>): unknown;
  /** The text for people and for the agent. Default: a string as it is, and other data as JSON. */
  render?(data: unknown, view: View): string | Promise<string>;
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
  /** Whether the user trusts the project. */
  trusted: boolean;
  /** Whether the project is trusted, with this very `text` in a file that the manifest lists under `trust`. */
  vouched(path: string, text: string): Promise<boolean>;
  /** jig's version, the words that start it from any folder, and its own folders. Knowing them grants nothing. */
  jig: { version: string; command: string[]; config: string; data: string; cache: string };
  /** The first words of jig's declared commands, which a provided name cannot shadow. */
  reserved: string[];
  /** The plugin's own folders, which it may always read and write. */
  folders: { data: string; cache: string };
  /** The variables that `permissions.env` lists. */
  env: Record<string, string | undefined>;
  /** The plugin's section of the settings, with the defaults of its schema. */
  settings: Settings;
  /** The `models` setting: what the user says of models and their prices. */
  models: Record<string, ModelSettings>;
  /** Aborted when the user cancels. */
  signal: AbortSignal;
  /** Shows what a long call is doing. */
  progress(text: string): void;
  /** Tells the user something beside the result. */
  warn(text: string): void;
  /** Starts the programs that `permissions.run` lists. */
  process: ProcessService;
  /** Absent when a script, the agent or another plugin calls. */
  io?: Io;
  /** Runs one of the plugin's `tasks` once for each input, side by side in up to 8 workers with the same grant. */
  parallel(task: string, inputs: unknown[]): Promise<unknown[]>;
  /** Needs `host: [terminal]`. */
  terminal: TerminalService;
  /** Needs `host: [model]`. */
  model: ModelService;
  /** Needs `host: [sessions]`. */
  sessions: SessionService;
  /** Needs `host: [agent]`. */
  agent: AgentService;
  /** Needs `host: [config]`. */
  config: ConfigService;
  /** Needs `host: ["command:NAME"]`, in which `*` is any run of characters. */
  commands: CommandService;
  /** What the rules say about each of these calls of a tool. Needs `host: [permits]`. */
  permits(tool: string, inputs: Record<string, unknown>[]): Promise<Verdict[]>;
}

/** What a tool or an event handler is given. */
export interface AgentContext<Settings = Record<string, unknown>> extends Context<Settings> {
  /** The conversation's id. */
  sessionId: string;
  /** The id of the call, in a tool. */
  callId?: string;
  /** Calls a tool on the user's behalf, through the hooks, the rules and any question. Needs `host: [tools]`. */
  callTool(name: string, input: Record<string, unknown>): Promise<ToolOutput>;
  /** Keeps a few lines in the user's view, in place of this plugin's last ones. An empty text clears them. */
  status(text: string): void;
  /** Puts questions to the user; `undefined` if they decline, or if nobody can be asked. */
  inquire(fields: FormField[]): Promise<string[][] | undefined>;
  /** The conversation itself. It stays usable after the call has ended. Needs `host: [conversation]`. */
  conversation: {
    /** Queues a message for the model's next step, in this turn or else the next one. */
    tell(text: string): Promise<void>;
    /** How many of this plugin's messages the model has not been given yet. */
    waiting(): Promise<number>;
    /** The conversation as it took place, with the place of each message. */
    read(): Promise<{ messages: StoredMessage[]; refs: MessageRef[] }>;
    /** Makes these messages the conversation. Nothing is deleted. `prompt` is for the user to edit and send again. */
    setView(refs: MessageRef[], prompt?: string): Promise<void>;
  };
  /** The plugin's own entries in this conversation. They are stored with it, and come back when it is resumed. */
  notes: {
    /** All of them, oldest first. */
    read(): Promise<unknown[]>;
    /** Adds one, which must be JSON. */
    add(data: unknown): Promise<void>;
  };
}
