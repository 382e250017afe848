// The one way out of a worker: services of the host, each checked against the grant on every call.
import type { Conversation } from "../agent/conversation.ts";
import type { Workspace } from "../config/workspace.ts";
import type { Processes, SpawnOptions } from "../process.ts";
import type { AgentContext, Context } from "./api.ts";
import { type Grant, ownFolders } from "./grant.ts";
import { type Manifest, withDefaults } from "./manifest.ts";
import { missingGrant } from "./worker.ts";

/** Whom a call into a plugin works for. */
export interface Caller {
  signal: AbortSignal;
  progress(text: string): void;
  warn(text: string): void;
  /** Set when the call is part of an agent's turn. */
  conversation?: Conversation;
  callId?: string;
}

export interface Host {
  workspace: Workspace;
  processes: Processes;
}

export function contextFor(host: Host, manifest: Manifest, grant: Grant, caller: Caller): Context | AgentContext {
  const { workspace, processes } = host;
  const { cwd, project, home } = workspace;
  const { name } = manifest;
  const { signal, progress, warn, conversation, callId } = caller;

  const granted =
    <Args extends unknown[], T>(service: string, work: (...args: Args) => Promise<T>) => (...args: Args): Promise<T> =>
      grant.host.includes(service)
        ? work(...args)
        : Promise.reject(missingGrant(name, `use "${service}"`, "permissions.host"));

  async function launch(
    program: string,
    args: string[],
    options: SpawnOptions = {},
  ): Promise<Parameters<Processes["spawn"]>> {
    if (!grant.run.includes("*") && !grant.run.includes(program)) {
      throw missingGrant(name, `run ${program}`, "permissions.run");
    }
    const secrets = conversation ? (await import("../model/providers.ts")).secretVariables(workspace) : [];
    const env = Object.entries(workspace.env).filter(([key, value]) => value !== undefined && !secrets.includes(key));
    return [program, args, options, { cwd, env: Object.fromEntries(env) as Record<string, string> }];
  }

  const context: Context = {
    cwd,
    project,
    home,
    folders: ownFolders(workspace, name),
    env: Object.fromEntries(grant.env.map((key) => [key, workspace.env[key]])),
    settings: withDefaults(manifest, workspace.settings.plugins?.[name]),
    signal,
    progress: (text) => progress(String(text)),
    warn: (text) => warn(String(text)),
    process: {
      run: async (...args) => processes.run(...await launch(...args)),
      spawn: async (...args) => processes.spawn(...await launch(...args)),
    },
    permits: granted("permits", async (tool, inputs) => {
      const { judge, sceneOf, toolNamed } = await import("../permission/decide.ts");
      const [rules, scene] = [conversation?.rules ?? workspace.rules, sceneOf(workspace)];
      return inputs.map((input) => judge(rules, conversation?.tools.get(tool) ?? toolNamed(tool), input, scene));
    }),
  };
  if (!conversation) return context;
  const { session } = conversation;
  const notes: AgentContext["notes"] = {
    read: () => Promise.resolve(session.notes(name)),
    add: (data) => Promise.try(() => session.record({ type: "note", plugin: name, data })),
  };
  return { ...context, sessionId: session.id, callId, notes };
}
