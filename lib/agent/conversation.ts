// What the loop, its tools and its hooks share for as long as an agent is open.
import type { Workspace } from "../config/workspace.ts";
import {
  type Hook,
  type HookEvent,
  type HookOutcome,
  type HookPayload,
  matches,
  runHooks,
  toHookMessage,
} from "../hook/hook.ts";
import type { Model } from "../model/providers.ts";
import type { Rules } from "../permission/rules.ts";
import type { Message } from "../session/message.ts";
import type { Session } from "../session/session.ts";
import type { Tool, ToolContext } from "../tool.ts";
import type { Answer, EventBody, Question } from "./protocol.ts";

export interface Conversation {
  workspace: Workspace;
  session: Session;
  model: Model;
  rules: Rules;
  /** The system prompt, before handlers add to it. */
  system: string;
  tools: Map<string, AgentTool>;
  hooks: AgentHook[];
  limits: { maxSteps?: number; maxCostUsd?: number };
  emit(event: EventBody): Promise<void> | undefined;
  /** Absent when nobody is there to answer. */
  ask?(question: Omit<Question, "id">, signal: AbortSignal): Promise<Answer>;
}

/** Who a tool or a hook works for, and until when. */
export interface Scope {
  conversation: Conversation;
  signal: AbortSignal;
}

export type AgentTool = Tool<Record<string, unknown>, ToolContext & Scope>;
export type AgentHook = Hook<Scope>;

/** The fields of one event. `messages` is converted only if a hook is there to read it. */
type Fields = Omit<Partial<HookPayload>, "messages"> & { messages?: readonly Message[] };

/** Runs the hooks of an event, and shows the user what they had to say. */
export async function fire(scope: Scope, event: HookEvent, { messages, ...fields }: Fields = {}): Promise<HookOutcome> {
  const { hooks, workspace, session, emit } = scope.conversation;
  const due = hooks.filter((hook) =>
    hook.event === event && matches(hook, fields.tool_name) && hook.applies?.(scope) !== false
  );
  const payload: HookPayload = { event, cwd: workspace.cwd, session_id: session.id, ...fields };
  if (messages && due.length) payload.messages = messages.map(toHookMessage);
  const outcome = await runHooks(due, payload, scope);
  if (!scope.signal.aborted) { for (const text of outcome.notices) await emit({ type: "notice", text }); }
  return outcome;
}

/** Stores a message, and then tells the subscribers. */
export async function post({ session, emit }: Conversation, message: Message): Promise<void> {
  await emit({ type: "message", message: session.add(message) });
}
