// How jig drives the vendors' SDKs: one attempt, the raw response, and nothing taken from the environment unasked.
import { ModelError, networkError } from "./errors.ts";
import type { Model } from "./providers.ts";

/** The stall timeout bounds every wait, so the SDKs' own limit is put out of the way. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

export interface ClientOptions {
  apiKey: string;
  baseURL: string;
  maxRetries: number;
  timeout: number;
  logLevel: "off";
  defaultHeaders: Record<string, string | null>;
  fetchOptions: { redirect: "manual" };
}

/** `vendor` made the SDK, which reads that vendor's variables whichever provider it is pointed at. */
export function clientOptions(model: Model, vendor: "openai" | "anthropic"): ClientOptions {
  const name = `${vendor.toUpperCase()}_CUSTOM_HEADERS`;
  const foreign = model.provider === vendor ? [] : (Deno.env.get(name) ?? "").split("\n");
  const dropped = foreign.filter((line) => line.includes(":")).map((line) => [line.split(":")[0].trim(), null]);
  // The SDKs insist on a key, which local servers ignore.
  const apiKey = model.key ?? "none";
  const auth = { authorization: `Bearer ${apiKey}` };
  return {
    apiKey,
    baseURL: model.baseUrl,
    maxRetries: 0,
    timeout: NO_TIMEOUT_MS,
    logLevel: "off",
    defaultHeaders: { ...Object.fromEntries(dropped), ...(dropped.length ? auth : {}), ...model.headers },
    // A redirect could carry the key to another host.
    fetchOptions: { redirect: "manual" },
  };
}

export async function rawResponse(model: Model, call: { asResponse(): Promise<Response> }): Promise<Response> {
  try {
    return await call.asResponse();
  } catch (error) {
    throw error instanceof ModelError ? error : networkError(model.baseUrl, error);
  }
}

/** Remembers `make(key)` for as long as `key` lives. */
export function memo<K extends object, V>(make: (key: K) => V): (key: K) => V {
  const made = new WeakMap<K, V>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key)!;
  };
}
