// What the loop, its tools and its hooks share for as long as an agent is open.
import type { Workspace } from "../config/workspace.ts";
import {
  type Attachment,
  type Hook,
  type HookEvent,
  type HookOutcome,
  type HookPayload,
  matches,
  runHooks,
  toHookMessage,
} from "../hook/hook.ts";
import { type Model, takesPictures } from "../model/providers.ts";
import type { Rules } from "../permission/rules.ts";
import type { Message, Spend, StoredMessage } from "../session/message.ts";
import type { Session } from "../session/session.ts";
import type { Tool, ToolContext } from "../tool.ts";
import type { Processes } from "../process.ts";
import type { Skill } from "../skill/load.ts";
import type { Profile } from "./profile.ts";
import type { Answer, EventBody, FormField, Question } from "./protocol.ts";

export interface Conversation {
  workspace: Workspace;
  session: Session;
  model: Model;
  rules: Rules;
  profile: Profile;
  /** A script's own instructions, in place of jig's or the user's. */
  system?: string;
  skills: Skill[];
  /** Runs the hooks' commands. */
  processes: Processes;
  /** Texts for the model that no request has carried yet. They are stored with the next one. */
  context: string[];
  /** The same, but for one turn only, and never stored. */
  reminders: string[];
  /** The repository's state when the agent's first turn began. */
  gitStatus?: string;
  /** The context window of each model, once it has been looked up or learnt. */
  windows: Map<string, number>;
  /** Set, to what the summary should keep, when the model has asked for one. */
  wantsSummary?: string;
  tools: Map<string, AgentTool>;
  hooks: AgentHook[];
  /** Messages from plugins, which wait for the next step. */
  inbox: { from: string; text: string }[];
  /** What the latest turn has spent. */
  tally: Spend;
  /** The conversation that started this one, whose rules, ceiling and budget hold here too. */
  parent?: Conversation;
  children: Set<{ close(): Promise<void> }>;
  limits: { maxSteps?: number; maxCostUsd?: number };
  emit(event: EventBody): Promise<void> | undefined;
  /** Absent when nobody is there to answer. */
  ask?(question: Omit<Question, "id">, signal: AbortSignal): Promise<Answer>;
  /** Absent unless the front end can show a form. Gives `undefined` if the user declines. */
  inquire?(fields: FormField[], signal: AbortSignal): Promise<string[][] | undefined>;
}

export function rootOf(conversation: Conversation): Conversation {
  return conversation.parent ? rootOf(conversation.parent) : conversation;
}

/** Who a tool or a hook works for, and until when. */
export interface Scope {
  conversation: Conversation;
  signal: AbortSignal;
  /** The call is not the model's. */
  aside?: boolean;
  /** The user made this call, so it needs no approval. */
  byUser?: boolean;
  /** Who makes this call, if not the model. A question names it. */
  from?: string;
}

export interface AgentTool extends Tool<Record<string, unknown>, ToolContext & Scope> {
  /** The plugin that gave it at the start of a turn, and will give its tools afresh at the next. */
  provider?: string;
  /** It is offered only where the front end can show a form. */
  needs_forms?: boolean;
  /** Another call that this one amounts to. What denies that denies this. */
  alsoJudgedAs?(input: Record<string, unknown>): Attachment | undefined;
}

export type AgentHook = Hook<Scope>;

/** The fields of one event. `messages` is converted only if a hook is there to read it. */
type Fields = Omit<Partial<HookPayload>, "messages"> & { messages?: readonly Message[] };

/** Runs the hooks of an event, and shows the user what they had to say. */
export async function fire(scope: Scope, event: HookEvent, { messages, ...fields }: Fields = {}): Promise<HookOutcome> {
  const { hooks, workspace, session, emit } = scope.conversation;
  const payload: HookPayload = { event, cwd: workspace.cwd, session_id: session.id, ...fields };
  const { parent } = scope.conversation;
  if (parent) [payload.parent_session_id, payload.root_session_id] = [parent.session.id, rootOf(parent).session.id];
  const due = hooks.filter((hook) => hook.event === event);
  if (messages && due.some((hook) => matches(hook, payload) && hook.applies?.(payload, scope) !== false)) {
    payload.messages = messages.map(toHookMessage);
  }
  const outcome = await runHooks(due, payload, scope);
  scope.conversation.context.push(...outcome.reminders);
  if (!scope.signal.aborted) { for (const text of outcome.notices) await emit({ type: "notice", text }); }
  return outcome;
}

/** Stores a message, and then tells the subscribers. */
export async function post(
  { session, model, emit }: Conversation,
  message: Message & Pick<StoredMessage, "meta">,
): Promise<void> {
  if (message.role === "assistant" || !message.images?.length) {
    return await emit({ type: "message", message: session.add(message) });
  }
  const warnings = takesPictures(model) ? [] : [`${model.id} takes only text, so it is not sent the picture.`];
  const fitted = await (await import("./pictures.ts")).withFittedPictures(message, model, warnings);
  await emit({ type: "message", message: session.add(fitted) });
  for (const text of warnings) await emit({ type: "notice", text });
}
