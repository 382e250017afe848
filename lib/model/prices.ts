// Rates and context windows: the user's own, else the bundled table's. Loading the table takes 40 ms and 15 MiB, so
// what it says of a model is kept in the cache.
import type { ModelPrice } from "@pydantic/genai-prices";
import { readText, writeAtomic } from "../../plugins/_kit/file.ts";
import { costAt, ratesOf, rateStep } from "../../plugins/_kit/rates.ts";
import { shortHash } from "../../plugins/_kit/text.ts";
import type { Usage } from "../session/message.ts";
import type { Model } from "./providers.ts";

interface Listing {
  /** The code that looked it up. Another build may have another table. */
  version: string;
  until: number;
  rates?: ModelPrice;
  window?: number;
}

const listings = new Map<string, Listing>();

async function lookUp({ name, provider, baseUrl, body }: Model): Promise<Listing> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const priceContext = typeof body.service_tier === "string" ? { service_tier: body.service_tier } : undefined;
  const match = calcPrice({}, name, { providerId: provider, priceContext }) ??
    calcPrice({}, name, { providerApiUrl: baseUrl, priceContext }) ?? calcPrice({}, name, { priceContext });
  const step = rateStep(match?.model);
  const until = (Math.floor(Date.now() / step) + 1) * step;
  return { version: import.meta.url, until, rates: match?.model_price, window: match?.model.context_window };
}

async function listingOf(model: Model): Promise<Listing> {
  const path = `${model.cache}/prices/${
    shortHash(`${model.id} ${new URL(model.baseUrl).hostname} ${model.body.service_tier}`)
  }.json`;
  let listing = listings.get(path) ??
    await Promise.try((): Listing => JSON.parse(readText(path)!)).catch(() => undefined);
  if (!(listing?.version === import.meta.url && listing.until > Date.now())) {
    listing = await lookUp(model);
    // A cache that cannot be written costs only time.
    await Promise.try(writeAtomic, path, JSON.stringify(listing)).catch(() => {});
  }
  listings.set(path, listing);
  return listing;
}

/** What one call cost in US dollars, or `null` if the model's price or the call's usage is unknown. */
export async function costOf(model: Model, usage: Usage | undefined): Promise<number | null> {
  if (model.local && !model.price) return 0;
  const rates = usage && (model.price ? ratesOf(model.price) : (await listingOf(model)).rates);
  return rates ? costAt(rates, usage) : null;
}

/** In tokens. A local server's window is whatever it was started with, so only the settings can tell it. */
export async function contextWindowOf(model: Model): Promise<number | undefined> {
  return model.context_window ?? (model.local ? undefined : (await listingOf(model)).window);
}
