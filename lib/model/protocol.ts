// The one small interface behind which every wire protocol sits.
import { shortHash } from "../../plugins/_kit/text.ts";
import type { AssistantMessage, Message, Usage } from "../session/message.ts";
import type { ToolSpec } from "../tool.ts";
import type { Model } from "./providers.ts";

/** One request, in a form that belongs to no provider. */
export interface ModelRequest {
  /** The system prompt. */
  system: string;
  /** The conversation. */
  messages: Message[];
  /** The tools on offer. */
  tools: ToolSpec[];
  /** The same for requests that share a prefix, which helps a provider to find its cache. */
  cacheKey?: string;
}

/** A piece of a reply, as it arrives. */
export interface Delta {
  /** Which part of the reply it belongs to. */
  type: "text" | "reasoning";
  /** The text to append. */
  text: string;
}

export interface RawCall {
  id: string;
  name: string;
  /** JSON, if the model got it right. */
  arguments: string;
}

/** A reply as far as it has arrived. */
export interface Reply {
  text: string;
  reasoning: string;
  calls: RawCall[];
  native?: unknown;
  usage?: Usage;
  /** What the provider says it charged. */
  costUsd?: number;
  /** Unset until the provider says that the reply has ended. */
  finish?: "stop" | "length" | "refusal";
}

export interface Protocol {
  /** Sends the request, and gives the response before its body is read. Fails with a `ModelError`. */
  send(model: Model, request: ModelRequest, signal: AbortSignal): Promise<Response>;
  /** Makes the function that takes each event of the stream into `reply`. Text and reasoning go through `append`. */
  decoder(reply: Reply, append: (type: Delta["type"], text: unknown) => void): (event: unknown) => void;
}

/** The opaque data of a message, if this very model made it. */
export function nativeFor<T>(model: Model, message: AssistantMessage): T | undefined {
  return message.model === model.id && message.native?.protocol === model.protocol
    ? message.native.data as T
    : undefined;
}

/** A call's id in a form that every provider takes. Mistral wants exactly nine letters or digits. */
export function wireId(model: Model, id: string): string {
  if (/mistral|[ct]odestral|devstral/i.test(model.id)) {
    return /^[A-Za-z0-9]{9}$/.test(id) ? id : shortHash(id).slice(-9);
  }
  return /^[\w-]{1,40}$/.test(id) ? id : `call_${shortHash(id)}`;
}

/** Usage from a provider whose count of prompt tokens includes the cached ones. */
export function splitUsage(prompt = 0, output = 0, cacheRead = 0, cacheWrite = 0): Usage {
  const [all, out, read, write] = [prompt, output, cacheRead, cacheWrite].map((n) => Math.max(0, Number(n) || 0));
  return { input: Math.max(0, all - read - write), output: out, cacheRead: read, cacheWrite: write };
}

export const NO_PARAMETERS = { type: "object", properties: {} };

/** A copy without halves of surrogate pairs, one of which makes providers refuse every later request. */
export function wellFormed<T>(value: T): T {
  if (typeof value === "string") return value.toWellFormed() as T;
  if (Array.isArray(value)) return value.map(wellFormed) as T;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toWellFormed(), wellFormed(item)])) as T;
}
