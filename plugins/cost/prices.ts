// What a call cost. The table takes 40 µs to price one, so it is asked only for rates, once for each model and date.
import type { ModelPrice, PriceCalculation } from "@pydantic/genai-prices";
import { costAt, type OwnPrice as Price, rate, ratesOf } from "../_kit/rates.ts";
import type { Call } from "./call.ts";
import { DAY } from "./calendar.ts";

/** Off-peak rates start and end on the half hour. */
const HALF_HOUR = 30 * 60_000;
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

/** `null` if the price is unknown. */
export type Pricer = (call: Call) => number | null;

type Table = typeof import("@pydantic/genai-prices");
type Tariff = { at(time: number): ModelPrice; fast: number };

export async function loadPricer({ prices = {}, aliases = {} }: PriceSettings): Promise<Pricer> {
  const table = await import("@pydantic/genai-prices");
  const [own, renamed] = [lowerKeys(prices), lowerKeys(aliases)];
  const tariffs = new Map<string, Map<string, Tariff | null>>();

  function find(provider: string, logged: string): Tariff | null {
    const model = renamed.get(logged.toLowerCase()) ?? logged;
    const price = own.get(logged.toLowerCase()) ?? own.get(model.toLowerCase());
    if (price) return ownTariff(price);
    if (model === logged && LOCAL_PROVIDERS.includes(provider)) return ownTariff({ input: 0, output: 0 });
    for (const [name, providerId] of spellings(model, provider)) {
      const match = table.calcPrice({}, name, { providerId });
      if (!match) continue;
      const price = own.get(match.model.id.toLowerCase());
      return price ? ownTariff(price) : tableTariff(table, name, providerId, match);
    }
    return null;
  }

  return (call) => {
    if (call.costUsd !== undefined) return call.costUsd;
    let models = tariffs.get(call.provider);
    if (!models) tariffs.set(call.provider, models = new Map());
    let tariff = models.get(call.model);
    if (tariff === undefined) models.set(call.model, tariff = find(call.provider, call.model));
    const cost = tariff && costAt(tariff.at(call.time), call) * (call.fast ? tariff.fast : 1);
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

function tableTariff(table: Table, name: string, providerId: string | undefined, match: PriceCalculation): Tariff {
  const { id, prices, price_variants: variants } = match.model;
  const priority = variants?.findLast(({ when }) => when.service_tier === "priority")?.prices.output_mtok;
  const fast = FAST[id] ?? (rate(priority, 0)! / rate(match.model_price.output_mtok, 0)! || USUAL_FAST);
  if (!Array.isArray(prices)) return { at: () => prices, fast };
  const step = prices.some(({ constraint }) => constraint?.type === "time_of_date") ? HALF_HOUR : DAY;
  const known = new Map<number, ModelPrice>();
  return {
    fast,
    at(time) {
      const slot = Math.floor(time / step);
      if (!known.has(slot)) {
        known.set(slot, table.calcPrice({}, name, { providerId, timestamp: new Date(slot * step) })!.model_price);
      }
      return known.get(slot)!;
    },
  };
}
