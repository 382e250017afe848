// Real providers' names, all served by the scripted model.

/** A model for each protocol, and for each way of adding a tool. */
export const MODELS = [
  "anthropic/claude-sonnet-5-5",
  "anthropic/claude-opus-4-6",
  "openai/gpt-6.3-astra",
  "xai/grok-4.7",
  "deepseek/deepseek-v4-pro",
  "mistral/mistral-large-4",
];

export function providersAt({ url }) {
  const entries = ["ANTHROPIC", "OPENAI", "XAI", "DEEPSEEK", "MISTRAL"].flatMap((name) => [
    [`${name}_BASE_URL`, `${url}/v1`],
    [`${name}_API_KEY`, "test"],
  ]);
  return { ...Object.fromEntries(entries), JIG_MODEL: undefined };
}

/** A reply with reasoning, which the server binds to its request. */
export function thinking(reply = "Done.") {
  return { reasoning: "Hm.", ...typeof reply === "string" ? { text: reply } : reply };
}

/** How many replies' reasoning a request sends back. */
export function thoughtsIn({ raw }) {
  return raw.match(/"(thinking|text|reasoning_content)":"Hm\."/g)?.length ?? 0;
}
