import assert from "node:assert/strict";
import { calcPrice } from "@pydantic/genai-prices";
import { toCall } from "../../../plugins/cost/call.ts";
import { loadPricer } from "../../../plugins/cost/prices.ts";
import { fc, holds } from "../../support/property.ts";
import { NOON } from "./logs.ts";

const pricer = await loadPricer({
  prices: { Mine: { input: 2, output: 4, fast: 3 }, "claude-haiku-4-5": { input: 7, output: 0 } },
  aliases: { proxy: "claude-sonnet-4-6", other: "mine" },
});
const price = (model, more) => pricer(toCall({ key: "", model, input: 1e6, ...more }, Date.parse(NOON)));

Deno.test("a call costs what the table says, at any date, hour and size", async () => {
  const tokens = fc.integer({ min: 1, max: 150_000 });
  const models = ["claude-opus-4-6", "claude-sonnet-4-5-20250929", "gpt-5.4", "gemini-2.5-pro", "deepseek-chat", "o3"];
  const time = fc.integer({ min: Date.UTC(2025, 0), max: Date.UTC(2027, 0) });
  const calls = fc.record({ input: tokens, output: tokens, cacheRead: tokens, cacheWrite: tokens, time });
  await holds(fc.constantFrom(...models), calls, (model, call) => {
    const usage = {
      input_tokens: call.input + call.cacheRead + call.cacheWrite,
      output_tokens: call.output,
      cache_read_tokens: call.cacheRead,
      cache_write_tokens: call.cacheWrite,
    };
    const expected = calcPrice(usage, model, { timestamp: new Date(call.time) }).total_price;
    assert.ok(Math.abs(price(model, call) - expected) < 1e-9);
  });
});

Deno.test("an hour's cache, searches and fast mode cost more, and a session's sum has no long prompt", () => {
  assert.equal(price("claude-sonnet-4-6", { input: 0, cacheWrite: 2e6, cacheWrite1h: 1e6 }), 3.75 + 6);
  assert.equal(price("claude-sonnet-4-6", { searches: 100 }), 4);
  assert.deepEqual(["claude-opus-4-6", "claude-opus-4-8", "mine"].map((model) => price(model, { fast: true })), [
    30,
    10,
    6,
  ]);
  assert.deepEqual([false, true].map((isSum) => price("claude-sonnet-4-5", { isSum })), [6, 3]);
});

Deno.test("a logged cost wins, then the user's rates and aliases, then the table; the rest is unknown", () => {
  assert.equal(price("mine", { costUsd: 0.5 }), 0.5);
  assert.deepEqual(["MINE", "other", "proxy", "claude-haiku-4-5-20251001"].map((model) => price(model)), [2, 2, 3, 7]);
  for (const model of ["us.anthropic.claude-sonnet-4-6-v1:0", "claude-4.6-sonnet-thinking", "x/claude-sonnet-4.6"]) {
    assert.equal(price(model), 3, model);
  }
  assert.equal(price("llama3", { provider: "ollama" }), 0);
  assert.deepEqual(["no-such-model", "constructor", "unknown"].map((model) => price(model)), [null, null, null]);
});
