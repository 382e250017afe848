// How full the context window is.
import { estimateTokens } from "../../plugins/_kit/text.ts";
import { contextWindowOf } from "../model/prices.ts";
import { memo } from "../model/sdk.ts";
import type { Message } from "../session/message.ts";
import type { ToolSpec } from "../tool.ts";
import { offeredTools } from "./deferred.ts";
import type { Turn } from "./turn.ts";

type Sized = Pick<Turn, "conversation" | "system">;

const IMAGE_TOKENS = 1500;
/** What a message takes besides its text: its role, its ids and the marks between them. */
const FRAME_TOKENS = 16;
/** No model that the price table knows has a smaller window, so a shorter conversation does not load the table. */
const SMALLEST_WINDOW = 24_000;

export const tokensOf: (message: Message) => number = memo((message: Message) => {
  if (message.role !== "assistant") {
    return FRAME_TOKENS + estimateTokens(message.content) + (message.images?.length ?? 0) * IMAGE_TOKENS;
  }
  const { content, calls = [], reasoning = "" } = message;
  return FRAME_TOKENS * (1 + calls.length) + estimateTokens(content + reasoning + JSON.stringify(calls));
});

const toolTokens = memo(({ name, description, parameters }: ToolSpec) =>
  FRAME_TOKENS + estimateTokens(JSON.stringify([name, description, parameters]))
);

export function sumTokens(messages: Message[]): number {
  return messages.reduce((sum, message) => sum + tokensOf(message), 0);
}

/** What every request of the turn takes before its first message. */
export function fixedTokens({ system, conversation }: Sized): number {
  return offeredTools(conversation).reduce((sum, tool) => sum + toolTokens(tool), estimateTokens(system));
}

/** The size of the next request: an estimate, or what the provider last counted and an estimate of the rest if that is more. */
export function usedTokens(turn: Sized): number {
  const { messages, compactedAt } = turn.conversation.session;
  const last = messages.findLastIndex((message) => message.role === "assistant" && message.usage);
  const reply = messages[last];
  const counted = last >= compactedAt && reply?.role === "assistant"
    ? Object.values(reply.usage!).reduce((a, b) => a + b)
    : 0;
  return Math.max(fixedTokens(turn) + sumTokens(messages), counted && counted + sumTokens(messages.slice(last + 1)));
}

/** The window as it is configured, known or learnt from a refusal; `Infinity` if nothing says. */
export async function windowOf({ conversation: { model, windows } }: Sized, used: number): Promise<number> {
  if (!windows.has(model.id) && (model.context_window || used > SMALLEST_WINDOW)) {
    const window = await contextWindowOf(model) ?? Infinity;
    // The reply needs room in the window too.
    windows.set(model.id, window - Math.min(model.max_output ?? 0, window / 4));
  }
  return windows.get(model.id) ?? Infinity;
}
