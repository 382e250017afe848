// Loading a YAML parser and a validator takes half as long as starting Deno, so what a file came to is remembered.
import { readText, writeAtomic } from "../../plugins/_kit/file.ts";
import { shortHash } from "../../plugins/_kit/text.ts";
import type { Folders } from "./folders.ts";

const MAX_FILE_BYTES = 1024 * 1024;

/**
 * What `parse` makes of a file; `undefined` if there is no such file. The result is reused while the file's text and
 * this build of jig stay the same. It decides rules, so it is kept in the data folder, which no tool writes unasked.
 */
export async function readParsed<T>(
  folders: Folders,
  path: string,
  use: string,
  parse: (text: string) => Promise<T>,
): Promise<T | undefined> {
  const text = readText(path, MAX_FILE_BYTES);
  if (text === undefined) return undefined;
  // From source, the code can change while its address stays.
  const version = import.meta.url;
  if (version.endsWith(".ts")) return await parse(text);
  const memo = `${folders.data}/parsed/${shortHash(use + path)}.json`;
  const known = await Promise.try(() => JSON.parse(readText(memo) ?? "null")).catch(() => undefined);
  if (known?.version === version && known.path === path && known.text === text) return known.value;
  const value = await parse(text);
  // Where it cannot be kept, the file is only parsed again.
  await Promise.try(writeAtomic, memo, JSON.stringify({ version, path, text, value }), { mode: 0o600 }).catch(() => {});
  return value;
}
