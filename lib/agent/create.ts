import { JigError } from "../../plugins/_kit/error.ts";
import type { Workspace } from "../config/workspace.ts";
import type { Hooks } from "../hook/files.ts";
import { enabledHooks, findHooks, type HookBundle } from "../hook/load.ts";
import { registerHookTool } from "../hook/register.ts";
import { chooseModel, mustHaveKey } from "../model/providers.ts";
import { joinRules, parseRules, type RuleList } from "../permission/rules.ts";
import { Processes } from "../process.ts";
import { Session } from "../session/session.ts";
import { sessionsOf } from "../session/store.ts";
import { findSkills, type Skill, type Skills } from "../skill/load.ts";
import { skillTool } from "../skill/tool.ts";
import type { Tool } from "../tool.ts";
import { type Agent, Engine } from "./agent.ts";
import type { AgentHook, AgentTool } from "./conversation.ts";
import { BUILD, profileNamed } from "./profile.ts";
import { COMPACT_TOOL } from "./room.ts";

/** How an agent is set up. */
export interface AgentSetup {
  /** As `provider/name[+key=value]`. Default: `JIG_MODEL`, the session's, the settings', or one that is found. */
  model?: string;
  /** The script's own tools. One replaces a plugin's tool of the same name. */
  tools?: Tool[];
  /** Added to the rules of the user's and the project's settings. */
  rules?: RuleList;
  /** Replaces jig's own instructions to the model. */
  system?: string;
  /** `plan`, or an agent that a Markdown file defines. Default: `build`. */
  agent?: string;
  /** Default: with a toolkit, those that `loadSkills` finds; without one, none. */
  skills?: Skills;
  /** Default: those that `loadHooks` finds. */
  hooks?: Hooks;
  /** The id of a session to go on with, or `"latest"` for the project's last. Default: a new one. */
  session?: string;
  /** Whether a new session is stored. Default `true`. */
  save?: boolean;
  /** Emit a `question` for a call that needs approval, and wait for its `answer`. Default: such a call is refused. */
  interactive?: boolean;
  /** The most model requests in one turn. Default: no limit. */
  maxSteps?: number;
  /** A turn makes no further request once it has cost this many US dollars. Default: no limit. */
  maxCostUsd?: number;
}

/** What plugins add to an agent. */
export interface Extensions {
  tools: AgentTool[];
  hooks: AgentHook[];
}

/** The skills and hooks that ship with jig. */
export interface Bundled {
  skills: Skill[];
  hooks: HookBundle[];
}

/** Without `extensions` the agent has only the script's tools. */
export async function startAgent(
  workspace: Workspace,
  setup: AgentSetup,
  bundled: Bundled,
  extensions?: Extensions,
): Promise<Agent> {
  const { maxSteps, maxCostUsd, system } = setup;
  for (const [name, limit] of Object.entries({ maxSteps, maxCostUsd })) {
    if (limit !== undefined && !(limit >= 0)) {
      throw new JigError("usage", `${name} must be zero or more, not ${limit}.`);
    }
  }
  const rules = joinRules(workspace.rules, parseRules(setup.rules ?? {}));
  const profile = await profileNamed(workspace, setup.agent ?? BUILD.name);
  const { skills, warnings } = setup.skills ??
    (extensions ? await findSkills(workspace, bundled.skills) : { skills: [], warnings: [] });
  const found = setup.hooks ?? await findHooks(workspace);
  const shellHooks = found.hooks.length ? found.hooks.map((await import("../hook/shell.ts")).toHook) : [];
  const hooks = [...extensions?.hooks ?? [], ...await enabledHooks(workspace, bundled.hooks), ...shellHooks];
  const offered = [
    ...extensions ? [...extensions.tools, COMPACT_TOOL, registerHookTool()] : [],
    ...skills.length ? [skillTool(skills, workspace.trust.trusted)] : [],
  ].filter(({ name }) => !workspace.settings.disabled_tools?.includes(name));
  const tools = new Map([...offered, ...setup.tools ?? []].map((tool) => [tool.name, tool]));

  const session = openSession(workspace, setup);
  try {
    const model = mustHaveKey(await chooseModel(workspace, setup.model ?? profile.model, session.model));
    const fresh = { processes: new Processes(), reminders: [], windows: new Map(), limits: { maxSteps, maxCostUsd } };
    const conversation = { workspace, session, model, rules, profile, system, skills, tools, hooks, ...fresh };
    return new Engine(conversation, setup.interactive ?? false, [
      ...workspace.warnings,
      ...found.warnings,
      ...warnings,
      ...session.warnings,
    ]);
  } catch (error) {
    session.close();
    throw error;
  }
}

function openSession(workspace: Workspace, { session: id, save = true }: AgentSetup): Session {
  const store = sessionsOf(workspace);
  if (id === undefined) return save ? store.create() : new Session(Session.header(workspace.project));
  const session = store.open(id === "latest" ? store.latest() : id);
  const { project } = session.header;
  if (project !== workspace.project) session.warnings.push(`This session began in ${project}; it goes on here.`);
  return session;
}
