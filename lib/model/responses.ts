// OpenAI's Responses API, with nothing stored on the server.
import type { ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import type { AssistantMessage, Image, Message } from "../session/message.ts";
import { providerError } from "./errors.ts";
import { openaiClient } from "./openai_client.ts";
import { nativeFor, NO_PARAMETERS, type Protocol, splitUsage, wellFormed, wireId } from "./protocol.ts";
import type { Model } from "./providers.ts";
import { memo, rawResponse } from "./sdk.ts";

/** The reply's items in order: reasoning whole, the others as places for the message's own text and calls. */
type Slot = { type: "reasoning"; item: object } | { type: "text"; length: number; phase?: string } | { type: "call" };

function withImages(text: string, images: Image[] = []): unknown {
  const pictures = images.map(({ mediaType, data }) => ({
    type: "input_image",
    image_url: `data:${mediaType};base64,${data}`,
  }));
  return pictures.length ? [{ type: "input_text", text }, ...pictures] : text;
}

function encodeAssistant(model: Model, message: AssistantMessage): object[] {
  const calls = (message.calls ?? []).map(({ id, name, input }) => ({
    type: "function_call",
    call_id: wireId(model, id),
    name,
    arguments: JSON.stringify(input),
  }));
  const slots = nativeFor<Slot[]>(model, message) ?? [];
  const lastText = slots.findLast((slot) => slot.type === "text");
  let text = message.content;
  const items = slots.flatMap((slot): object[] => {
    if (slot.type !== "text") return slot.type === "call" ? calls.splice(0, 1) : [slot.item];
    const content = slot === lastText ? text : text.slice(0, slot.length).toWellFormed();
    text = text.slice(content.length).toWellFormed();
    return content ? [{ role: "assistant", content, phase: slot.phase }] : [];
  });
  return [...items, ...text ? [{ role: "assistant", content: text }] : [], ...calls];
}

const encoderOf = memo((model: Model) =>
  memo((original: Message): object[] => {
    const message = wellFormed(original);
    if (message.role === "assistant") return encodeAssistant(model, message);
    const content = withImages(message.content, message.images);
    if (message.role === "user") return [{ role: "user", content }];
    return [{ type: "function_call_output", call_id: wireId(model, message.callId), output: content }];
  })
);

export const protocol: Protocol = {
  send(model, { system, messages, tools, cacheKey }, signal) {
    const { reasoning_effort: effort, ...fields } = model.body;
    const functions = tools.map(({ name, description, parameters = NO_PARAMETERS }) => ({
      type: "function",
      name,
      description,
      parameters,
      strict: false,
    }));
    const body = {
      model: model.name,
      instructions: system.toWellFormed() || undefined,
      input: messages.flatMap(encoderOf(model)),
      tools: functions.length ? functions : undefined,
      stream: true,
      store: false,
      include: ["reasoning.encrypted_content"],
      prompt_cache_key: cacheKey,
      max_output_tokens: model.max_output,
      reasoning: effort === undefined ? undefined : { effort, summary: "auto" },
      ...fields,
    };
    return rawResponse(model, openaiClient(model).post("/responses", { body, signal, stream: true }));
  },

  decoder(reply, append) {
    const slots: Slot[] = [];
    let items = 0, placed = 0;

    function takeItem(item: ResponseOutputItem): void {
      items++;
      if (item.type === "function_call") {
        reply.calls.push({ id: item.call_id, name: item.name, arguments: item.arguments });
        slots.push({ type: "call" });
      } else if (item.type === "message") {
        const whole = item.content.map((part) => part.type === "refusal" ? part.refusal : part.text).join("");
        append("text", whole.slice(reply.text.length - placed));
        slots.push({ type: "text", length: reply.text.length - placed, phase: item.phase ?? undefined });
        placed = reply.text.length;
      } else if (item.type === "reasoning" && item.encrypted_content) {
        // Without its encrypted content, an item's id would name something that the server never stored.
        const { type, id, summary, encrypted_content } = item;
        slots.push({ type, item: { type, id, summary, encrypted_content } });
      }
      reply.native = slots;
    }

    return (data) => {
      const event = data as ResponseStreamEvent;
      switch (event.type) {
        case "response.output_text.delta":
        case "response.refusal.delta":
          return append("text", event.delta);
        case "response.reasoning_summary_text.delta":
        case "response.reasoning_text.delta":
          return append("reasoning", event.delta);
        case "response.reasoning_summary_part.added":
          return append("reasoning", reply.reasoning && "\n\n");
        case "response.output_item.done":
          return takeItem(event.item);
        case "error":
          throw providerError(event);
        case "response.completed":
        case "response.incomplete":
        case "response.failed": {
          const { usage, output, error, incomplete_details: cut } = event.response;
          const cache: { cached_tokens?: number; cache_write_tokens?: number } = usage?.input_tokens_details ?? {};
          if (usage) {
            reply.usage = splitUsage(
              usage.input_tokens,
              usage.output_tokens,
              cache.cached_tokens,
              cache.cache_write_tokens,
            );
          }
          if (event.type === "response.failed") throw providerError(error);
          output?.slice(items).forEach(takeItem);
          if (event.type === "response.completed") reply.finish = "stop";
          else reply.finish = cut?.reason === "content_filter" ? "refusal" : "length";
        }
      }
    };
  },
};
