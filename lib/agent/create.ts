import { JigError } from "../../plugins/_kit/error.ts";
import type { Workspace } from "../config/workspace.ts";
import { chooseModel, mustHaveKey } from "../model/providers.ts";
import { joinRules, parseRules, type RuleList } from "../permission/rules.ts";
import { Session } from "../session/session.ts";
import { sessionsOf } from "../session/store.ts";
import type { Tool } from "../tool.ts";
import { type Agent, Engine } from "./agent.ts";
import type { AgentHook, AgentTool } from "./conversation.ts";
import { systemPrompt } from "./prompt.ts";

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

export async function startAgent(workspace: Workspace, setup: AgentSetup, extensions?: Extensions): Promise<Agent> {
  const { maxSteps, maxCostUsd } = setup;
  for (const [name, limit] of Object.entries({ maxSteps, maxCostUsd })) {
    if (limit !== undefined && !(limit >= 0)) {
      throw new JigError("usage", `${name} must be zero or more, not ${limit}.`);
    }
  }
  const rules = joinRules(workspace.rules, parseRules(setup.rules ?? {}));
  const offered = extensions?.tools.filter(({ name }) => !workspace.settings.disabled_tools?.includes(name)) ?? [];
  const tools = new Map([...offered, ...setup.tools ?? []].map((tool) => [tool.name, tool]));
  const session = openSession(workspace, setup);
  try {
    const model = mustHaveKey(await chooseModel(workspace, setup.model, session.model));
    const system = systemPrompt(workspace, setup.system);
    const hooks = extensions?.hooks ?? [];
    const conversation = { workspace, session, model, rules, system, tools, hooks, limits: { maxSteps, maxCostUsd } };
    return new Engine(conversation, setup.interactive ?? false);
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
