import type { HookBundle } from "../lib/hook/load.ts";

/** The bundled hooks. Each is off until `jig hook enable NAME`. */
export const bundledHooks: HookBundle[] = [
  { name: "format", description: "Format a file after the agent has changed it", load: () => import("./format.ts") },
  { name: "secrets", description: "Keep credential files and keys from the model", load: () => import("./secrets.ts") },
  {
    name: "notify",
    description: "Show a desktop notification when a turn ends or waits",
    load: () => import("./notify.ts"),
  },
];
