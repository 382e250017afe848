// What a call cost. The table takes 40 µs to price one, so it is asked only for rates, once for each model and date.
import type { ModelPrice } from "@pydantic/genai-prices";
import { costAt, type OwnPrice as Price, ratesOf } from "../_kit/rates.ts";
import type { Call } from "./call.ts";
import type { Calls } from "./calls.ts";
import { Listings } from "./listings.ts";

const LOCAL_PROVIDERS = ["ollama", "llamacpp", "llama.cpp", "lmstudio"];
/** What fast mode multiplies a call by, where the table does not say. */
const FAST: Record<string, number> = { "claude-opus-4-6": 6, "claude-opus-4-7": 6, "gpt-5.5": 2.5 };
const USUAL_FAST = 2;
/** OpenRouter's names for the makers of models that the table has under no other. */
const MAKERS = ["qwen", "z-ai", "moonshotai", "minimax"];

export interface OwnPrice extends Price {
  /** A multiplier. */
  fast?: number;
}

export interface PriceSettings {
  prices?: Record<string, OwnPrice>;
  aliases?: Record<string, string>;
}

/** Gives `null` if the price is unknown, and `undefined` if it takes the table to tell. */
type Pricer = (call: Call) => number | null | undefined;

type Tariff = { at(time: number): ModelPrice | undefined; fast: number };

/** Gives each call that has no cost yet its cost, where that can be known. */
export async function priceAll(lists: Calls[], settings: PriceSettings, cache: string): Promise<void> {
  const listings = new Listings(`${cache}/rates.json`), price = pricerOf(settings, listings);
  for (const calls of lists) {
    if (calls.price(price)) continue;
    await listings.loadTable();
    calls.price(price);
  }
  listings.save();
}

export function pricerOf({ prices = {}, aliases = {} }: PriceSettings, listings: Listings): Pricer {
  const [own, renamed] = [lowerKeys(prices), lowerKeys(aliases)];
  const tariffs = new Map<string, Map<string, Tariff | null | undefined>>();

  function find(provider: string, logged: string): Tariff | null | undefined {
    const model = renamed.get(logged.toLowerCase()) ?? logged;
    const price = own.get(logged.toLowerCase()) ?? own.get(model.toLowerCase());
    if (price) return ownTariff(price);
    if (model === logged && LOCAL_PROVIDERS.includes(provider)) return ownTariff({ input: 0, output: 0 });
    for (const [name, providerId] of spellings(model, provider)) {
      const listing = listings.find(name, providerId);
      if (listing === null) continue;
      if (listing === undefined) return undefined;
      const price = own.get(listing.id.toLowerCase());
      if (price) return ownTariff(price);
      const fast = FAST[listing.id] ?? (listing.priority || USUAL_FAST);
      return { fast, at: (time) => listings.ratesAt(time, listing, name, providerId) };
    }
    return null;
  }

  return (call) => {
    let models = tariffs.get(call.provider);
    if (!models) tariffs.set(call.provider, models = new Map());
    let tariff = models.get(call.model);
    if (tariff === undefined) models.set(call.model, tariff = find(call.provider, call.model));
    const rates = tariff && tariff.at(call.time);
    if (rates === undefined) return undefined;
    const cost = rates && costAt(rates, call) * (call.fast ? tariff!.fast : 1);
    return cost || call.creditsUsd || cost;
  };
}

function lowerKeys<T>(map: Record<string, T>): Map<string, T> {
  return new Map(Object.entries(map).map(([key, value]) => [key.toLowerCase(), value]));
}

/** The names to look a model up by, best first: as its provider lists it, as its maker does, and as OpenRouter does. */
function spellings(model: string, provider: string): [name: string, provider: string | undefined][] {
  const bare = model.replace(/^.*\//, "").replace(/^(\w+\.)?anthropic\./, "").replace(/-v\d+:\d+$|@.*|-thinking$/, "")
    .replace(/^claude-([4-9][\d.]*)-(sonnet|opus|haiku)/, "claude-$2-$1");
  const listed: [string, string][] = [...provider ? [[model, provider] as [string, string]] : []];
  if (model.includes("/")) listed.push([model, "openrouter"]);
  const resold = MAKERS.map((maker): [string, string] => [`${maker}/${bare}`, "openrouter"]);
  return [...listed, [model, undefined], [bare, undefined], ...resold];
}

function ownTariff(price: OwnPrice): Tariff {
  const rates = ratesOf(price);
  return { at: () => rates, fast: price.fast ?? USUAL_FAST };
}
