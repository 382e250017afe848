import { JigError, messageOf } from "../../plugins/_kit/error.ts";
import type { Workspace } from "../config/workspace.ts";
import { HOSTED, mustHaveKey, resolveModel } from "./providers.ts";

/** Somebody is waiting at a menu. */
const TIMEOUT_MS = 4000;

/** The models that a provider says it has, with jig's default for it first. */
export async function listModels(workspace: Workspace, provider: string): Promise<string[]> {
  const { baseUrl, key = "", protocol, headers } = mustHaveKey(resolveModel(workspace, `${provider}/any`));
  const anthropic = protocol === "anthropic";
  const url = anthropic ? `${baseUrl.replace(/\/v1$/, "")}/v1/models?limit=1000` : `${baseUrl}/models`;
  const auth = anthropic
    ? { "x-api-key": key, "anthropic-version": "2023-06-01" }
    : key && { authorization: `Bearer ${key}` };
  const init = {
    headers: { ...auth, ...headers } as HeadersInit,
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  } as const;
  const response = await fetch(url, init).catch((error) => {
    throw new JigError("network", `${provider} cannot be reached at ${baseUrl}: ${messageOf(error)}`);
  });
  const { data } = await response.json().catch(() => undefined) ?? {};
  if (response.status === 401) throw new JigError("auth", `${provider} did not accept the key.`);
  if (!Array.isArray(data)) {
    throw new JigError("provider", `${provider} gave no list of models (HTTP ${response.status}).`);
  }
  const names: string[] = data.map((model) => model?.id).filter((id) => typeof id === "string").sort();
  const usual = names.filter((name) => name === HOSTED[provider]?.model);
  return [...new Set([...usual, ...names])].map((name) => `${provider}/${name}`);
}
