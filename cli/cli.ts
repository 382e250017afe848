// What the core's own commands are given, and the shape that they share with a plugin's.
import { type Env, findPlace, type Place } from "../lib/config/folders.ts";
import { checkTrust, projectStore, type Trust } from "../lib/config/trust.ts";
import { loadWorkspace, type Workspace } from "../lib/config/workspace.ts";
import type { View } from "../lib/plugin/api.ts";
import { type Custom, findCustom } from "../lib/plugin/custom.ts";
import { type Builtins, PluginHost } from "../lib/plugin/host.ts";
import type { Manifest } from "../lib/plugin/manifest.ts";
import { stdout, warn } from "./output.ts";

/** How long an interrupted command has to wind up before jig exits without it. */
const WIND_UP_MS = 2500;
const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;

export interface CoreHandler {
  run(args: object, cli: Cli): unknown;
  render?(data: unknown, view: View): string;
  exitCode?(data: unknown): number;
  /** It prints as it goes, also under `--json`. */
  streams?: boolean;
}

/** One run of the command line. Settings and plugins are loaded only if the command asks for them. */
export class Cli {
  readonly env: Env = Deno.env.toObject();
  readonly place: Place;
  readonly builtins: Builtins;
  json = false;
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  /** The exit status that a signal calls for. */
  interruptedWith: number | undefined;
  #lent = 0;
  #workspace: Promise<Workspace> | undefined;
  #host: Promise<PluginHost> | undefined;
  #custom: Promise<Custom> | undefined;

  constructor(builtins: Builtins, cwd = ".") {
    this.place = findPlace(cwd, this.env);
    this.builtins = builtins;
    stdout.onClosed = () => this.interrupt(0);
  }

  /** From here on a signal cancels the work, in place of ending jig on the spot. A second one does end it. */
  catchSignals(): void {
    for (const [name, code] of Object.entries(SIGNALS)) {
      Deno.addSignalListener(name as Deno.Signal, () => {
        if (name === "SIGINT" && this.#lent) return;
        if (this.signal.aborted) Deno.exit(code);
        this.interrupt(code);
      });
    }
  }

  /** While a child has the terminal, Ctrl+C is meant for it alone. */
  async whileLent<T>(work: () => Promise<T>): Promise<T> {
    this.#lent++;
    try {
      return await work();
    } finally {
      this.#lent--;
    }
  }

  interrupt(code: number = SIGNALS.SIGINT): void {
    if (this.signal.aborted) return;
    this.interruptedWith = code;
    this.#controller.abort();
    this.#host?.then(({ processes }) => processes.endAttached(), () => {});
    setTimeout(() => Deno.exit(code), WIND_UP_MS);
  }

  workspace(): Promise<Workspace> {
    return this.#workspace ??= loadWorkspace(this.place);
  }

  /** Those of every plugin that can be used here. It works also when the settings are broken, so that they can be mended. */
  async manifests(): Promise<Manifest[]> {
    const { place, builtins } = this;
    const trust = (): Promise<Trust> => checkTrust(place, projectStore(place).read().projects[place.project]);
    const { sources } = await (this.#custom ??= findCustom(place, builtins, trust));
    return [...builtins.manifests, ...sources.map(({ manifest }) => manifest)];
  }

  host(): Promise<PluginHost> {
    return this.#host ??= this.workspace().then((workspace) =>
      PluginHost.open(workspace, this.builtins, { log: warn })
    );
  }

  async close(): Promise<void> {
    await this.#host?.then((host) => host.close(), () => {});
  }
}
