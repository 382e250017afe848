// From `provider/name[+key=value]` to everything that a request needs.
import { didYouMean, JigError } from "../../plugins/_kit/error.ts";
import { parseJson } from "../../plugins/_kit/text.ts";
import { keyStore } from "../config/keys.ts";
import type { ModelSettings, ProviderSettings } from "../config/settings.ts";
import type { Workspace } from "../config/workspace.ts";

export type ProtocolName = "chat" | "responses" | "anthropic";

export interface Model extends ModelSettings {
  /** `provider/name`. */
  id: string;
  /** As the user wrote it, with its `+` fields. */
  spec: string;
  provider: string;
  name: string;
  protocol: ProtocolName;
  baseUrl: string;
  key: string | undefined;
  /** Set if the provider cannot do without a key. */
  keyVariable: string | undefined;
  headers: Record<string, string>;
  /** Fields that are added to every request's body. */
  body: Record<string, unknown>;
  maxTokensField: string;
  /** Runs on the user's own hardware, so it costs nothing. */
  local: boolean;
  /** jig's cache folder. */
  cache: string;
  stallMs: number;
  retries: number;
}

/** In the order in which they are tried when nothing is configured. */
export const HOSTED: Record<string, { url: string; model: string }> = {
  anthropic: { url: "https://api.anthropic.com", model: "claude-sonnet-5-5" },
  openai: { url: "https://api.openai.com/v1", model: "gpt-5.5" },
  openrouter: { url: "https://openrouter.ai/api/v1", model: "anthropic/claude-sonnet-5.5" },
};
const LOCAL: Record<string, string> = { ollama: "http://localhost:11434/v1", llamacpp: "http://localhost:8080/v1" };
/** Long enough for a local model to read a large prompt. */
const STALL_SECONDS = 300;
const RETRIES = 4;
const OLLAMA_PROBE_MS = 1000;

export function providerNames({ settings }: Workspace): string[] {
  return [...new Set([HOSTED, LOCAL, settings.providers ?? {}].flatMap(Object.keys))];
}

function variable(provider: string, suffix: string): string {
  return `${provider.toUpperCase().replace(/\W/g, "_")}_${suffix}`;
}

export function keyVariable(workspace: Workspace, provider: string): string {
  return workspace.settings.providers?.[provider]?.key_env ?? variable(provider, "API_KEY");
}

/** The environment of a child process. Without `keys` it lacks keys and jig's tokens, unless settings pass them. */
export function childEnv(workspace: Workspace, { keys }: { keys: boolean }): Record<string, string> {
  const vendors = ["GEMINI", "DEEPSEEK", "MISTRAL", "EXA", "BRAVE"].map((name) => variable(name, "API_KEY"));
  const tokens = Object.keys(workspace.env).filter((name) => /^JIG_\w+_TOKEN$/.test(name));
  const others = ["ANTHROPIC_AUTH_TOKEN", "OPENAI_ADMIN_KEY", ...vendors, ...tokens];
  const own = providerNames(workspace).flatMap((name) => [keyVariable(workspace, name), variable(name, "API_KEY")]);
  const secrets = keys ? [] : [...own, ...others].filter((name) => !workspace.settings.pass_env?.includes(name));
  const kept = Object.entries(workspace.env).filter(([name, value]) => value !== undefined && !secrets.includes(name));
  return Object.fromEntries(kept) as Record<string, string>;
}

function keyOf(workspace: Workspace, provider: string): string | undefined {
  return workspace.env[keyVariable(workspace, provider)]?.trim() || keyStore(workspace.folders).read().keys[provider];
}

/** The address that the user gave in place of the provider's own, if any. */
function customUrl({ env, settings }: Workspace, provider: string): string | undefined {
  const given = env[variable(provider, "BASE_URL")] || settings.providers?.[provider]?.base_url;
  if (given || provider !== "ollama" || !env.OLLAMA_HOST) return given;
  const host = env.OLLAMA_HOST.replace(/\/+$/, "");
  return host.includes("://") ? `${host}/v1` : `http://${host}${/:\d+$/.test(host) ? "" : ":11434"}/v1`;
}

export function resolveModel(workspace: Workspace, spec: string): Model {
  const [id, ...suffixes] = spec.trim().split("+");
  const [, provider, name] = /^([^/]+)\/(.+)$/.exec(id) ?? [];
  if (!name) throw new JigError("usage", `A model is written provider/name, such as openai/gpt-5.5, not "${spec}".`);
  const known = providerNames(workspace);
  if (!known.includes(provider)) {
    const hint = didYouMean(provider, known) || ` Use ${known.join(", ")}, or add it under "providers" in config.yaml.`;
    throw new JigError("config", `Unknown provider "${provider}".${hint}`);
  }
  const { settings } = workspace;
  const own: ProviderSettings = settings.providers?.[provider] ?? {};
  const custom = customUrl(workspace, provider);
  const baseUrl = (custom ?? HOSTED[provider]?.url ?? LOCAL[provider] ?? "").replace(/\/+$/, "");
  if (!/^https?:$/.test(URL.parse(baseUrl)?.protocol ?? "")) {
    throw new JigError("config", `The base URL of ${provider} must start with http:// or https://, not "${baseUrl}".`);
  }
  const key = keyOf(workspace, provider);
  if (key && /[^ -~]/.test(key)) {
    throw new JigError("auth", `The key for ${provider} holds a character that no key has.`);
  }
  const official = provider === "openai" && !custom;
  return {
    ...settings.models?.[id],
    id,
    spec,
    provider,
    name,
    protocol: own.protocol ?? (provider === "anthropic" ? "anthropic" : official ? "responses" : "chat"),
    baseUrl,
    key,
    keyVariable: own.key_env || (provider in HOSTED && !custom) ? keyVariable(workspace, provider) : undefined,
    headers: own.headers ?? {},
    body: { ...own.body, ...Object.fromEntries(suffixes.filter(Boolean).map(parseField)) },
    maxTokensField: own.max_tokens_field ?? (official ? "max_completion_tokens" : "max_tokens"),
    local: provider in LOCAL && !/[:-]cloud$/.test(name),
    cache: workspace.folders.cache,
    stallMs: (own.stall_timeout ?? settings.stall_timeout ?? STALL_SECONDS) * 1000,
    retries: settings.retries ?? RETRIES,
  };
}

export function mustHaveKey(model: Model): Model {
  const { key, keyVariable, provider } = model;
  if (key || !keyVariable) return model;
  throw new JigError(
    "auth",
    `There is no key for ${provider}. Run \`jig auth set ${provider}\`, or set ${keyVariable}.`,
  );
}

function parseField(suffix: string): [string, unknown] {
  const [key, ...rest] = suffix.split("=");
  return [key, rest.length ? parseJson(rest.join("=")) ?? rest.join("=") : true];
}

/** The first of: `asked`, `JIG_MODEL`, the session's, the settings', a provider with a key, and a running Ollama. */
export async function chooseModel(workspace: Workspace, asked?: string, sessions?: string): Promise<Model> {
  const named = asked || workspace.env.JIG_MODEL || sessions || workspace.settings.model;
  if (named) return resolveModel(workspace, named);
  const keyed = Object.keys(HOSTED).find((provider) => keyOf(workspace, provider));
  const found = keyed ? `${keyed}/${HOSTED[keyed].model}` : await findOllamaModel(workspace);
  if (found) return resolveModel(workspace, found);
  throw new JigError(
    "no_model",
    "No model is set up yet.\n" +
      "With a key: `jig auth set anthropic` (or openai, or openrouter).\n" +
      "Without one: start Ollama, or start llama.cpp and pass -m llamacpp/default.",
  );
}

async function findOllamaModel(workspace: Workspace): Promise<string | undefined> {
  try {
    const url = `${(customUrl(workspace, "ollama") ?? LOCAL.ollama).replace(/(\/v1)?\/*$/, "")}/api/tags`;
    const response = await fetch(url, { signal: AbortSignal.timeout(OLLAMA_PROBE_MS) });
    const { models } = await response.json() as { models: { name: string; capabilities?: string[] }[] };
    const usable = models.filter(({ name }) => !/embed|[:-]cloud$/.test(name));
    const best = usable.find(({ capabilities }) => capabilities?.includes("tools")) ?? usable[0];
    return best && `ollama/${best.name}`;
  } catch {
    return undefined;
  }
}
