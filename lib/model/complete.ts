// One completion from any provider: streamed, watched for stalls, retried and priced.
import { pause } from "../../plugins/_kit/promise.ts";
import { isRecord, parseJson } from "../../plugins/_kit/text.ts";
import { type Spend, wellPaired } from "../session/message.ts";
import { ModelError, networkError, providerError } from "./errors.ts";
import { costOf } from "./prices.ts";
import type { Delta, ModelRequest, Protocol, Reply } from "./protocol.ts";
import type { Model, ProtocolName } from "./providers.ts";
import { eventParser, type StreamEvent } from "./sse.ts";

const PROTOCOLS: Record<ProtocolName, () => Promise<{ protocol: Protocol }>> = {
  chat: () => import("./chat.ts"),
  responses: () => import("./responses.ts"),
  anthropic: () => import("./anthropic.ts"),
};
const loaded = new Map<ProtocolName, Promise<{ protocol: Protocol }>>();

const FIRST_WAIT_MS = 500;
const LONGEST_BACKOFF_MS = 16_000;
/** A provider that asks for a longer wait than this is treated as down. */
const LONGEST_WAIT_MS = 5 * 60_000;
/** A reply is complete with its finish reason; only the usage can follow, and it does so at once. */
const AFTER_FINISH_MS = 5000;

/** A failed attempt that will be repeated. Whatever it streamed no longer counts. */
export interface Retry {
  /** The number of the attempt that failed, from 1. */
  attempt: number;
  /** How many attempts are made at most. */
  attempts: number;
  /** How long jig waits before the next one. */
  waitMs: number;
  /** Why the attempt failed. */
  reason: string;
}

export interface CompleteOptions {
  signal: AbortSignal;
  onDelta?(delta: Delta): void | Promise<void>;
  onRetry?(retry: Retry): void | Promise<void>;
  /** Gets what a failed attempt used, if the provider said: it is billed all the same. */
  onWaste?(spend: Spend): void;
}

export type Completion = Omit<Reply, "costUsd"> & { costUsd: number | null };

export function preload({ protocol }: Model): Promise<{ protocol: Protocol }> {
  if (!loaded.has(protocol)) loaded.set(protocol, PROTOCOLS[protocol]());
  return loaded.get(protocol)!;
}

/** Fails with a `ModelError`. After a cancel it gives what had arrived, with no `finish`. */
export async function complete(model: Model, request: ModelRequest, options: CompleteOptions): Promise<Completion> {
  const { signal } = options;
  const paired = { ...request, messages: wellPaired(request.messages) };
  for (let attempt = 1;; attempt++) {
    const reply: Reply = { text: "", reasoning: "", calls: [] };
    const cost = async (): Promise<number | null> => reply.costUsd ?? await costOf(model, reply.usage);
    try {
      await stream(model, paired, reply, options);
      return { ...reply, costUsd: await cost() };
    } catch (error) {
      if (signal.aborted) return { ...reply, finish: undefined, costUsd: reply.usage ? await cost() : 0 };
      if (reply.usage) options.onWaste?.({ usage: reply.usage, costUsd: await cost() });
      if (!(error instanceof ModelError)) throw error;
      const backoff = Math.min(FIRST_WAIT_MS * 2 ** (attempt - 1), LONGEST_BACKOFF_MS) * (1 - Math.random() / 4);
      const waitMs = Math.round(error.retryAfterMs ?? backoff);
      if (!error.retried || attempt > model.retries || waitMs > LONGEST_WAIT_MS) throw explain(model, error);
      await options.onRetry?.({ attempt, attempts: model.retries + 1, waitMs, reason: redact(model, error.message) });
      await pause(waitMs, signal);
    }
  }
}

async function stream(model: Model, request: ModelRequest, reply: Reply, options: CompleteOptions): Promise<void> {
  const { protocol } = await preload(model);
  const deltas: Delta[] = [];
  const decode = protocol.decoder(reply, (type, text) => {
    if (typeof text !== "string" || !text) return;
    reply[type] += text;
    deltas.push({ type, text });
  });
  using watch = stallWatch(options.signal);
  try {
    watch.expect(model.stallMs);
    const response = await protocol.send(model, request, watch.signal);
    const reader = response.body?.getReader();
    const parse = eventParser(), decoder = new TextDecoder();
    for (let ended = false; !ended;) {
      const chunk = await reader?.read().then(({ value }) => value, (error) => {
        throw networkError(model.baseUrl, error);
      });
      const seen = parse(chunk && decoder.decode(chunk, { stream: true })).map((event) => take(event, reply, decode));
      ended = !chunk || seen.includes("end");
      // A slow subscriber is not a stalled provider.
      if (deltas.length) watch.expect(Infinity);
      for (const delta of deltas.splice(0)) await options.onDelta?.(delta);
      if (seen.includes("progress")) {
        watch.expect(reply.finish ? Math.min(AFTER_FINISH_MS, model.stallMs) : model.stallMs);
      }
    }
    // Reading on to the end of the body lets the connection serve the next request.
    if (reader) watch.drain(reader);
  } catch (error) {
    const lostOnlyTheTail = reply.finish && error instanceof ModelError && error.kind === "network";
    if (lostOnlyTheTail && !options.signal.aborted) return;
    if (!watch.signal.aborted) throw error;
    throw new ModelError("incomplete", `The provider sent nothing for ${model.stallMs / 1000} s (see stall_timeout).`);
  }
  if (!reply.finish) throw new ModelError("incomplete", "The reply was cut off before its end.");
}

function take(
  { field, text }: StreamEvent,
  reply: Reply,
  decode: (event: unknown) => void,
): "progress" | "end" | "idle" {
  if (text.trim() === "[DONE]") {
    reply.finish ??= "stop";
    return "end";
  }
  const event = parseJson(text);
  const failed = isRecord(event) ? event.error : Array.isArray(event);
  if (field === "error" || failed) throw providerError(event ?? text);
  if (event === undefined && text.trim()) {
    if (field === "data") throw new ModelError("incomplete", "The provider sent a broken event.");
    if (!reply.finish) throw new ModelError("incomplete", `The answer is no event stream: ${text.trim().slice(0, 80)}`);
  }
  if (!isRecord(event) || event.type === "ping" || event.type === "keepalive") return "idle";
  try {
    decode(event);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new ModelError("bad_response", `The provider sent an event of an unknown shape: ${text.slice(0, 200)}`);
  }
  return "progress";
}

interface StallWatch extends Disposable {
  signal: AbortSignal;
  /** Aborts the signal unless this is called again within `ms`. */
  expect(ms: number): void;
  drain(reader: ReadableStreamDefaultReader): void;
}

function stallWatch(cancel: AbortSignal): StallWatch {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let draining = false;
  if (cancel.aborted) abort();
  cancel.addEventListener("abort", abort);
  const expect = (ms: number): void => {
    clearTimeout(timer);
    if (ms < 2 ** 31) timer = setTimeout(abort, ms);
  };
  return {
    signal: controller.signal,
    expect,
    drain(reader) {
      draining = true;
      expect(AFTER_FINISH_MS);
      reader.read().then(({ done }) => done || abort(), () => {}).finally(() => clearTimeout(timer));
    },
    [Symbol.dispose]() {
      cancel.removeEventListener("abort", abort);
      if (draining) return;
      clearTimeout(timer);
      abort();
    },
  };
}

/** Some servers quote the key that they refuse. A short one is a placeholder, and likely an ordinary word. */
function redact({ key }: Model, text: string): string {
  return key && key.length >= 12 ? text.replaceAll(key, "[key]") : text;
}

function explain(model: Model, error: ModelError): ModelError {
  const advice: Record<string, string> = {
    auth: ` Check the key: \`jig auth set ${model.provider}\` stores a new one.`,
    network: " Check that the server is running and that its base URL is right.",
    rate_limit: error.retryAfterMs ? ` Try again in ${Math.ceil(error.retryAfterMs / 1000)} s.` : "",
  };
  return new ModelError(error.kind, `${model.id}: ${redact(model, error.message)}${advice[error.kind] ?? ""}`);
}
