// OpenAI chat completions, as the many servers that imitate it really speak it.
import { isRecord, parseJson } from "../../plugins/_kit/text.ts";
import type { AssistantMessage, Image, Message } from "../session/message.ts";
import { ModelError } from "./errors.ts";
import { openaiClient } from "./openai_client.ts";
import { nativeFor, NO_PARAMETERS, type Protocol, type RawCall, splitUsage, wellFormed, wireId } from "./protocol.ts";
import type { Model } from "./providers.ts";
import { memo, rawResponse } from "./sdk.ts";

/** Reasoning under the fields that it came in, and each call's `extra_content` by position. */
interface Native {
  fields: { reasoning_content?: string; reasoning?: string; reasoning_details?: Record<string, unknown>[] };
  extras: unknown[];
}

interface CallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: unknown };
  extra_content?: unknown;
}

interface WireUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cost?: number;
}

type Part = { type: string; text?: string; thinking?: Part[] | string };
type WireDelta = Native["fields"] & { content?: string | Part[]; refusal?: string; tool_calls?: CallDelta[] };

interface Chunk {
  choices?: { delta?: WireDelta; message?: WireDelta; finish_reason?: string; usage?: WireUsage }[];
  usage?: WireUsage;
}

/** Gemini refuses a call without a signature, but takes this for one that it did not make. */
const FOREIGN_CALL = { google: { thought_signature: "skip_thought_signature_validator" } };
const GAVE_UP = ["error", "aborted", "insufficient_system_resource"];

function withImages(text: string, images: Image[]): object {
  const pictures = images.map(({ mediaType, data }) => ({
    type: "image_url",
    image_url: { url: `data:${mediaType};base64,${data}` },
  }));
  return { role: "user", content: [{ type: "text", text }, ...pictures] };
}

function encodeAssistant(model: Model, message: AssistantMessage): object {
  const native = nativeFor<Native>(model, message);
  const calls = message.calls?.map((call, i) => ({
    id: wireId(model, call.id),
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(call.input) },
    extra_content: native?.extras[i] ?? (!native && model.name.startsWith("gemini") ? FOREIGN_CALL : undefined),
  }));
  return {
    role: "assistant",
    content: message.content || null,
    ...(model.name.startsWith("deepseek") && { reasoning_content: "" }),
    ...native?.fields,
    tool_calls: calls?.length ? calls : undefined,
  };
}

const encoderOf = memo((model: Model) =>
  memo((original: Message): object => {
    const message = wellFormed(original);
    if (message.role === "assistant") return encodeAssistant(model, message);
    const { role, content } = message;
    if (role === "tool") return { role, tool_call_id: wireId(model, message.callId), content };
    return message.images?.length ? withImages(content, message.images) : { role, content };
  })
);

function encodeMessages(model: Model, messages: Message[]): object[] {
  const encode = encoderOf(model);
  const wire: object[] = [];
  let images: Image[] = [];
  messages.forEach((message, i) => {
    wire.push(encode(message));
    // A tool message holds only text, so its pictures follow the step's last result.
    if (message.role === "tool" && message.images) images.push(...message.images);
    if (!images.length || messages[i + 1]?.role === "tool") return;
    wire.push(withImages("The images that the tools returned:", images));
    images = [];
  });
  return wire;
}

function extraFields(model: Model, cacheKey: string | undefined): object {
  const { reasoning_effort: effort, ...rest } = model.body;
  if (model.provider !== "openrouter") {
    return {
      prompt_cache_key: model.baseUrl.startsWith("https://api.openai.com/") ? cacheKey : undefined,
      ...model.body,
    };
  }
  return {
    cache_control: /^~?(anthropic|qwen)\//.test(model.name) ? { type: "ephemeral" } : undefined,
    reasoning: effort === undefined ? undefined : { effort },
    ...rest,
  };
}

function isWhole(json: string): boolean {
  return json.trimEnd().endsWith("}") && isRecord(parseJson(json));
}

/** Servers omit, reuse and change both `index` and `id`, so a new call is known by its name and by what came before. */
function callAssembler(calls: RawCall[]): (delta: CallDelta) => RawCall {
  const open = new Map<number | undefined, RawCall>();
  return ({ index, id, function: fn }) => {
    const piece = typeof fn?.arguments === "string" ? fn.arguments : JSON.stringify(fn?.arguments ?? undefined) ?? "";
    const named = typeof index === "number" ? undefined : calls.findLast((call) => id && call.id === id);
    let call = named ?? open.get(index ?? undefined);
    const sameId = Boolean(id) && id === call?.id;
    const repeats = call !== undefined && isWhole(piece) && piece.startsWith(call.arguments);
    if (call && fn?.name && call.name) {
      const finished = isWhole(call.arguments);
      const restarts = finished && piece.trimStart().startsWith("{") && !(sameId && repeats);
      const newId = Boolean(id) && !sameId && (finished || isWhole(piece) && !call.arguments);
      if (fn.name !== call.name || restarts || newId) call = undefined;
    }
    if (!call) calls.push(call = { id: "", name: "", arguments: "" });
    open.set(index ?? undefined, call);
    call.id ||= id ?? "";
    call.name ||= fn?.name ?? "";
    const resent = call.arguments.length > 1 && isWhole(piece) && piece.startsWith(call.arguments) && Boolean(fn?.name);
    call.arguments = resent || call.arguments === "{}" && piece.startsWith("{") ? piece : call.arguments + piece;
    return call;
  };
}

/** Pieces of one reasoning block arrive apart, and go back whole. */
function addDetail(details: Record<string, unknown>[], detail: Record<string, unknown>): void {
  const last = details.at(-1);
  const field = { "reasoning.text": "text", "reasoning.summary": "summary" }[String(detail.type)];
  if (!field || !last || last.type !== detail.type || last.index !== detail.index || last.signature) {
    details.push({ ...detail });
    return;
  }
  const text = `${last[field] ?? ""}${detail[field] ?? ""}`;
  Object.assign(last, Object.fromEntries(Object.entries(detail).filter(([, value]) => value)), { [field]: text });
}

export const protocol: Protocol = {
  send(model, { system, messages, tools, cacheKey }, signal) {
    const functions = tools.map(({ name, description, parameters = NO_PARAMETERS }) => ({
      type: "function",
      function: { name, description, parameters },
    }));
    const body = {
      model: model.name,
      messages: [
        ...system ? [{ role: "system", content: system.toWellFormed() }] : [],
        ...encodeMessages(model, messages),
      ],
      tools: functions.length ? functions : undefined,
      stream: true,
      stream_options: { include_usage: true },
      [model.maxTokensField]: model.max_output,
      ...extraFields(model, cacheKey),
    };
    return rawResponse(model, openaiClient(model).post("/chat/completions", { body, signal, stream: true }));
  },

  decoder(reply, append) {
    const native: Native = { fields: {}, extras: [] };
    const addCall = callAssembler(reply.calls);

    function takeDelta(delta: WireDelta): void {
      for (const part of Array.isArray(delta.content) ? delta.content : [{ type: "text", text: delta.content }]) {
        if (part.type !== "thinking") append("text", part.text);
        else {append(
            "reasoning",
            Array.isArray(part.thinking) ? part.thinking.map((p) => p.text).join("") : part.thinking,
          );}
      }
      append("text", delta.refusal);
      const field = delta.reasoning_content ? "reasoning_content" : "reasoning";
      if (typeof delta[field] === "string" && delta[field]) {
        append("reasoning", delta[field]);
        native.fields[field] = (native.fields[field] ?? "") + delta[field];
      }
      for (const detail of delta.reasoning_details ?? []) addDetail(native.fields.reasoning_details ??= [], detail);
      for (const piece of delta.tool_calls ?? []) {
        const call = addCall(piece);
        if (piece.extra_content) native.extras[reply.calls.indexOf(call)] = piece.extra_content;
      }
      if (native.extras.length || Object.keys(native.fields).length) reply.native = native;
    }

    return (event) => {
      const chunk = event as Chunk;
      const choice = chunk.choices?.[0];
      const usage = chunk.usage ?? choice?.usage;
      if (usage) {
        const details = usage.prompt_tokens_details;
        const cached = details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens;
        reply.usage = splitUsage(usage.prompt_tokens, usage.completion_tokens, cached, details?.cache_write_tokens);
        if (typeof usage.cost === "number") reply.costUsd = usage.cost;
      }
      takeDelta(choice?.delta ?? choice?.message ?? {});
      const finish = choice?.finish_reason;
      if (!finish) return;
      if (GAVE_UP.includes(finish)) throw new ModelError("server", `The provider gave up on the reply (${finish}).`);
      reply.finish = finish === "length" ? "length" : finish === "content_filter" ? "refusal" : "stop";
    };
  },
};
