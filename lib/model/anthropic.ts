// Anthropic's Messages API.
import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { APIError } from "@anthropic-ai/sdk/core/error";
import type { RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages/messages";
import { type AssistantMessage, type Image, type Message, noUsage } from "../session/message.ts";
import { providerError } from "./errors.ts";
import { nativeFor, NO_PARAMETERS, type Protocol, type RawCall, wellFormed, wireId } from "./protocol.ts";
import type { Model } from "./providers.ts";
import { clientOptions, memo, rawResponse } from "./sdk.ts";

type Thinking = { type: "thinking"; thinking: string; signature: string };
/** The reply's blocks in order: thinking whole, the others as places for the message's own text and calls. */
type Slot = Thinking | { type: "redacted_thinking"; data: string } | { type: "text" } | { type: "call" };

/** The API needs a limit, and every model since Claude 4 takes this one. */
const MAX_TOKENS = 32_000;
const CACHE = { type: "ephemeral" };
const USAGE_FIELDS = {
  input: "input_tokens",
  output: "output_tokens",
  cacheRead: "cache_read_input_tokens",
  cacheWrite: "cache_creation_input_tokens",
} as const;

class Client extends BaseAnthropic {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    throw providerError(body ?? text, status, headers);
  }
}

const clientOf = memo((model: Model) =>
  new Client({
    ...clientOptions(model, "anthropic"),
    baseURL: model.baseUrl.replace(/\/v1$/, ""),
    streamIdleTimeout: null,
  })
);

function blocks(text: string, images: Image[] = []): object[] {
  const pictures = images.map(({ mediaType, data }) => ({
    type: "image",
    source: { type: "base64", media_type: mediaType, data },
  }));
  return text.trim() ? [{ type: "text", text }, ...pictures] : pictures;
}

function encodeAssistant(model: Model, message: AssistantMessage): object[] {
  const text = blocks(message.content);
  const calls = (message.calls ?? []).map(({ id, name, input }) => ({
    type: "tool_use",
    id: wireId(model, id),
    name,
    input,
  }));
  const placed = (nativeFor<Slot[]>(model, message) ?? []).flatMap((slot): object[] =>
    slot.type === "text" ? text.splice(0) : slot.type === "call" ? calls.splice(0, 1) : [slot]
  );
  return [...placed, ...text, ...calls];
}

const encoderOf = memo((model: Model) =>
  memo((original: Message): object[] => {
    const message = wellFormed(original);
    if (message.role === "assistant") return encodeAssistant(model, message);
    const content = blocks(message.content, message.images);
    if (message.role === "user") return content;
    return [{ type: "tool_result", tool_use_id: wireId(model, message.callId), content, is_error: message.isError }];
  })
);

function encodeMessages(model: Model, messages: Message[]): object[] {
  const encode = encoderOf(model);
  const turns: { role: string; content: object[] }[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    if (turns.at(-1)?.role !== role) turns.push({ role, content: [] });
    turns.at(-1)!.content.push(...encode(message));
  }
  // A mark looks back only 20 blocks, so the end of the previous request gets one too.
  for (const { content } of turns.filter(({ role }) => role === "user").slice(-2)) {
    content.push({ ...content.pop(), cache_control: CACHE });
  }
  return turns;
}

export const protocol: Protocol = {
  send(model, { system, messages, tools }, signal) {
    const { reasoning_effort: effort, ...fields } = model.body;
    const schemas = tools.map(({ name, description, parameters = NO_PARAMETERS }) => ({
      name,
      description,
      input_schema: parameters,
    }));
    const body = {
      model: model.name,
      max_tokens: model.max_output ?? MAX_TOKENS,
      system: system ? [{ type: "text", text: system.toWellFormed(), cache_control: CACHE }] : undefined,
      messages: encodeMessages(model, messages),
      tools: schemas.length ? schemas : undefined,
      stream: true,
      ...(effort !== undefined && { thinking: { type: "adaptive" }, output_config: { effort } }),
      ...fields,
    };
    return rawResponse(model, clientOf(model).post("/v1/messages", { body, signal, stream: true }));
  },

  decoder(reply, append) {
    const slots: Slot[] = [];
    const thoughts = new Map<number, Thinking>();
    const calls = new Map<number, { call: RawCall; streamed: boolean }>();

    // The counts are cumulative, and a later event may leave some of them out.
    function takeUsage(counts: Partial<Record<typeof USAGE_FIELDS[keyof typeof USAGE_FIELDS], number | null>>): void {
      const usage = reply.usage ??= noUsage();
      for (const key of Object.keys(usage) as (keyof typeof usage)[]) {
        usage[key] = counts[USAGE_FIELDS[key]] ?? usage[key];
      }
    }

    return (data) => {
      const event = data as RawMessageStreamEvent;
      if (event.type === "message_start" && event.message.usage) takeUsage(event.message.usage);
      else if (event.type === "content_block_start") {
        const block = event.content_block;
        if (block.type === "text") {
          slots.push({ type: "text" });
          append("text", block.text);
        } else if (block.type === "tool_use") {
          const call = { id: block.id, name: block.name, arguments: JSON.stringify(block.input ?? {}) };
          slots.push({ type: "call" });
          reply.calls.push(call);
          calls.set(event.index, { call, streamed: false });
        } else if (block.type === "thinking" || block.type === "redacted_thinking") {
          const slot = block.type === "thinking" ? { ...block, signature: block.signature ?? "" } : block;
          if (slot.type === "thinking") thoughts.set(event.index, slot);
          slots.push(slot);
          reply.native = slots;
        }
      } else if (event.type === "content_block_delta") {
        const { delta } = event;
        const thought = thoughts.get(event.index), open = calls.get(event.index);
        if (delta.type === "text_delta") append("text", delta.text);
        else if (delta.type === "signature_delta" && thought) thought.signature += delta.signature;
        else if (delta.type === "thinking_delta" && thought) {
          thought.thinking += delta.thinking;
          append("reasoning", delta.thinking);
        } else if (delta.type === "input_json_delta" && open) {
          open.call.arguments = (open.streamed ? open.call.arguments : "") + delta.partial_json;
          open.streamed = true;
        }
      } else if (event.type === "message_delta") {
        if (event.usage) takeUsage(event.usage);
        const reason = event.delta.stop_reason;
        if (reason === "max_tokens" || reason === "model_context_window_exceeded") reply.finish = "length";
        else if (reason) reply.finish = reason === "refusal" ? "refusal" : "stop";
      } else if (event.type === "message_stop") reply.finish ??= "stop";
    };
  },
};
