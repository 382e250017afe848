// The build replaces this module with its result, so that the installed command parses no manifest when it starts.
import type { Builtins } from "../lib/plugin/host.ts";
import { parseManifest } from "../lib/plugin/manifest.ts";
import { registry } from "./registry.ts";

export async function loadBuiltins(): Promise<Builtins> {
  const manifests = await Promise.all(
    Object.keys(registry).map(async (name) => {
      const url = import.meta.resolve(`./${name}/plugin.yaml`);
      return parseManifest((await import(url, { with: { type: "text" } })).default, url);
    }),
  );
  const main = decodeURIComponent(new URL("../cli/main.ts", import.meta.url).pathname);
  const command = [Deno.execPath(), "run", "--quiet", "-A", "--no-prompt", main];
  return { manifests, workerEntry: import.meta.resolve("./worker.ts"), command };
}
