// The parameters of a chat completion, which each provider spells in its own way.
import { ALL_PRESETS } from "./presets.ts";
import type { Model } from "./providers.ts";

/** Providers count the limit against the window, and a conversation is compacted when only this share is left. */
const OUTPUT_SHARE = 0.2;

function outputLimit({ max_output, listed, facts, preset, context_window }: Model): number | undefined {
  if (max_output || !listed || !ALL_PRESETS[preset!].needsLimit) return max_output;
  return Math.min(facts!.output, Math.floor((context_window ?? facts!.window) * OUTPUT_SHARE));
}

function reasoningFields({ effort, facts, listed, preset }: Model): object {
  const { thinking, switchOnly } = listed ? facts! : { thinking: undefined, switchOnly: false };
  const on = effort !== "none", type = on ? "enabled" : "disabled";
  const level = { reasoning_effort: on && !switchOnly ? effort : undefined };
  // Z.AI would otherwise drop earlier reasoning, and the cache with it, and would hold a call back until it is whole.
  if (thinking === "zai") {
    return { thinking: on ? { type, clear_thinking: false } : { type }, tool_stream: true, ...level };
  }
  if (effort === undefined) return {};
  if (preset === "openrouter") return { reasoning: { effort } };
  if (thinking === "deepseek") return { thinking: { type }, ...level };
  if (thinking === "qwen") return { enable_thinking: on, ...level };
  if (thinking === "together") return { reasoning: { enabled: on }, ...level };
  return { reasoning_effort: effort };
}

export function chatFields(model: Model, cacheKey: string | undefined): object {
  const { preset, name, baseUrl } = model;
  const asksToCache = preset === "openrouter" && /^~?(anthropic|qwen)\//.test(name);
  return {
    // Mistral sends the usage unasked, and has refused the question.
    stream_options: preset === "mistral" ? undefined : { include_usage: true },
    [model.maxTokensField]: outputLimit(model),
    prompt_cache_key: baseUrl.startsWith("https://api.openai.com/") ? cacheKey : undefined,
    cache_control: asksToCache ? { type: "ephemeral" } : undefined,
    ...reasoningFields(model),
    ...model.body,
  };
}
