import { openStore, type Store } from "../../plugins/_kit/store.ts";
import type { Folders } from "./folders.ts";

/** In the data folder, because people keep their config folder in git. */
export function keysPath(folders: Folders): string {
  return `${folders.data}/keys.json`;
}

/** API keys by provider. */
export function keyStore(folders: Folders): Store<{ keys: Record<string, string> }> {
  return openStore(keysPath(folders), 1, () => ({ keys: {} }));
}
