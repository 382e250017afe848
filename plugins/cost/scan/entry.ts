// What is known of one log file, in the form that crosses between workers and goes into the cache.
import type { Call } from "../call.ts";

export const COLUMNS = 17;
const FAST = 1, STANDARD = 2, SUM = 4, SECONDARY = 8;

export interface Entry {
  path: string;
  /** Changes whenever the file does. */
  stamp: string;
  modified: number;
  /** {@link COLUMNS} numbers a call. Text is an index into `names`. */
  rows: Float64Array;
  names: string[];
  /** Lines or records that made no sense. */
  skipped: number;
  /** The number of the first such line. */
  firstSkipped?: number;
  /** Why the file could not be read. */
  failure?: string;
  /** The failure was not the file's own, so the next scan tries again. */
  retry?: boolean;
  /** What its reader remembered at the end. */
  state?: object;
  /** Where to go on if the file has grown, and how to tell that it is still the same file. */
  resume?: { offset: number; lines: number; sample: string };
}

export function pack(calls: Call[], repair: (name: string) => string): Pick<Entry, "rows" | "names"> {
  const rows = new Float64Array(calls.length * COLUMNS), places = new Map<string, number>();
  const placeOf = (name: string): number => places.get(name) ?? places.set(name, places.size).size - 1;
  let at = 0;
  for (const call of calls) {
    rows[at++] = call.key;
    rows[at++] = call.time;
    rows[at++] = call.input;
    rows[at++] = call.output;
    rows[at++] = call.cacheRead;
    rows[at++] = call.cacheWrite;
    rows[at++] = call.cacheWrite1h;
    rows[at++] = call.searches;
    rows[at++] = call.costUsd ?? -1;
    rows[at++] = call.creditsUsd;
    rows[at++] = call.echo;
    rows[at++] = placeOf(call.model);
    rows[at++] = placeOf(call.provider);
    rows[at++] = placeOf(call.session);
    rows[at++] = placeOf(call.project);
    rows[at++] = placeOf(call.tools);
    rows[at++] = (call.fast ? FAST : call.fast === false ? STANDARD : 0) | (call.isSum ? SUM : 0) |
      (call.secondary ? SECONDARY : 0);
  }
  return { rows, names: [...places.keys()].map(repair) };
}

export function unpack({ rows, names }: Pick<Entry, "rows" | "names">): Call[] {
  const calls: Call[] = [];
  for (let at = 0; at < rows.length; at += COLUMNS) {
    const flags = rows[at + 16];
    calls.push({
      key: rows[at],
      time: rows[at + 1],
      input: rows[at + 2],
      output: rows[at + 3],
      cacheRead: rows[at + 4],
      cacheWrite: rows[at + 5],
      cacheWrite1h: rows[at + 6],
      searches: rows[at + 7],
      costUsd: rows[at + 8] < 0 ? undefined : rows[at + 8],
      creditsUsd: rows[at + 9],
      echo: rows[at + 10],
      model: names[rows[at + 11]],
      provider: names[rows[at + 12]],
      session: names[rows[at + 13]],
      project: names[rows[at + 14]],
      tools: names[rows[at + 15]],
      fast: flags & FAST ? true : flags & STANDARD ? false : undefined,
      isSum: (flags & SUM) > 0,
      secondary: (flags & SECONDARY) > 0,
    });
  }
  return calls;
}
