// Rates and context windows: the user's own, else the bundled table, which is loaded only when it is needed.
import { noUsage, type Usage } from "../session/message.ts";
import type { PriceCalculation } from "@pydantic/genai-prices";
import type { Model } from "./providers.ts";

const PER_MILLION = 1e6;

let table: Promise<typeof import("@pydantic/genai-prices")> | undefined;

async function lookUp(model: Model, usage: Usage): Promise<PriceCalculation | null> {
  const { calcPrice } = await (table ??= import("@pydantic/genai-prices"));
  const tokens = {
    input_tokens: usage.input + usage.cacheRead + usage.cacheWrite,
    output_tokens: usage.output,
    cache_read_tokens: usage.cacheRead,
    cache_write_tokens: usage.cacheWrite,
  };
  const tier = model.body.service_tier;
  const priceContext = typeof tier === "string" ? { service_tier: tier } : undefined;
  return calcPrice(tokens, model.name, { providerId: model.provider, priceContext }) ??
    calcPrice(tokens, model.name, { providerApiUrl: model.baseUrl, priceContext }) ??
    calcPrice(tokens, model.name, { priceContext });
}

/** What one call cost in US dollars, or `null` if the model's price or the call's usage is unknown. */
export async function costOf(model: Model, usage: Usage | undefined): Promise<number | null> {
  const { price } = model;
  if (model.local && !price) return 0;
  if (!usage) return null;
  if (!price) return (await lookUp(model, usage))?.total_price ?? null;
  const cache = usage.cacheRead * (price.cache_read ?? price.input) +
    usage.cacheWrite * (price.cache_write ?? price.input);
  return (usage.input * price.input + usage.output * price.output + cache) / PER_MILLION;
}

/** In tokens. A local server's window is whatever it was started with, so only the settings can tell it. */
export async function contextWindowOf(model: Model): Promise<number | undefined> {
  return model.context_window ?? (model.local ? undefined : (await lookUp(model, noUsage()))?.model.context_window);
}
