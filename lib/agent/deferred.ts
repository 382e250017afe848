// Tools that are rarely used are listed by name only, until the model loads or calls them.
import { didYouMean } from "../../plugins/_kit/error.ts";
import type { AgentTool, Conversation } from "./conversation.ts";
import { offers } from "./profile.ts";

const LOAD_TOOLS = "LoadTools";

/** The names that this conversation has loaded or called, so that a resumed one goes on with the same tools. */
const wanted = new WeakMap<Conversation["session"], { seen: number; names: Set<unknown> }>();

function wantedIn({ session }: Conversation): Set<unknown> {
  const state = wanted.get(session) ?? { seen: 0, names: new Set() };
  for (const message of session.history.slice(state.seen)) {
    for (const { name, input } of message.role === "assistant" ? message.calls ?? [] : []) {
      for (const loaded of name === LOAD_TOOLS ? [input.names].flat() : [name]) state.names.add(loaded);
    }
  }
  wanted.set(session, { ...state, seen: session.history.length });
  return state.names;
}

/** What the next request offers. */
export function offeredTools(conversation: Conversation): AgentTool[] {
  const { tools, profile, model } = conversation;
  const allowed = [...tools.values()].filter((tool) =>
    tool.name !== LOAD_TOOLS && offers(profile, tool) && new RegExp(tool.models ?? "").test(model.name)
  );
  const deferred = allowed.filter((tool) => tool.deferred);
  if (!deferred.length) return allowed;
  const description = `Load more tools, to call them from your next step on: ${
    deferred.map(({ name }) => name).join(", ")
  }.`;
  if (tools.get(LOAD_TOOLS)?.description !== description) tools.set(LOAD_TOOLS, loader(description));
  const names = wantedIn(conversation);
  return [
    ...allowed.filter((tool) => !tool.deferred),
    tools.get(LOAD_TOOLS)!,
    ...deferred.filter(({ name }) => names.has(name)),
  ];
}

function loader(description: string): AgentTool {
  return {
    name: LOAD_TOOLS,
    description,
    effect: "none",
    parameters: {
      type: "object",
      required: ["names"],
      properties: { names: { type: "array", items: { type: "string" } } },
    },
    run: ({ names }, { conversation: { tools } }) =>
      (names as string[]).map((name) =>
        tools.has(name) ? `${name} is loaded.` : `There is no tool ${name}.${didYouMean(name, tools.keys())}`
      ).join("\n"),
  };
}
