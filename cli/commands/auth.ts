import { keysPath, keyStore } from "../../lib/config/keys.ts";
import { keyVariable, providerNames } from "../../lib/model/providers.ts";
import { didYouMean, JigError } from "../../plugins/_kit/error.ts";
import { table } from "../../plugins/_kit/table.ts";
import type { CoreHandler } from "../cli.ts";
import { readPiped } from "../input.ts";
import { warn } from "../output.ts";

type Status = { provider: string; variable: string; source: "environment" | "stored" | null };

export const handlers: Record<string, CoreHandler> = {
  "auth list": {
    async run(_, cli): Promise<Status[]> {
      const workspace = await cli.workspace();
      const { keys } = keyStore(workspace.folders).read();
      return [...new Set([...providerNames(workspace), ...Object.keys(keys)])].map((provider) => {
        const variable = keyVariable(workspace, provider);
        return {
          provider,
          variable,
          source: workspace.env[variable] ? "environment" : keys[provider] ? "stored" : null,
        };
      });
    },
    render(all: Status[], { color }) {
      const rows = all.map((
        { provider, variable, source },
      ) => [provider, source === "environment" ? `from ${variable}` : source ?? "none"]);
      return table(rows, { header: ["Provider", "Key"], color });
    },
  },

  "auth set": {
    async run({ provider }: { provider: string }, cli): Promise<{ provider: string; path: string }> {
      const workspace = await cli.workspace();
      const known = providerNames(workspace);
      if (!known.includes(provider)) {
        const hint = didYouMean(provider, known) || ` Add it first: jig config set providers.${provider}.base_url URL`;
        throw new JigError("usage", `Unknown provider "${provider}".${hint}`);
      }
      const typed = await readPiped() ??
        await (await import("../prompt.ts")).askSecret(`Key for ${provider}`, cli.signal);
      const key = typed.trim();
      if (!/^[!-~]+$/.test(key)) throw new JigError("usage", "That is no key: a key is one word of plain characters.");
      await keyStore(workspace.folders).update(({ keys }) => keys[provider] = key);
      const variable = keyVariable(workspace, provider);
      if (workspace.env[variable]) warn(`${variable} is set, and is used in place of the stored key.`);
      return { provider, path: keysPath(workspace.folders) };
    },
    render: ({ provider, path }: { provider: string; path: string }) => `Stored the key for ${provider} in ${path}.`,
  },

  "auth rm": {
    run: ({ provider }: { provider: string }, { place }) =>
      keyStore(place.folders).update(({ keys }) => {
        if (!Object.hasOwn(keys, provider)) throw new JigError("auth", `No key is stored for ${provider}.`);
        delete keys[provider];
        return { provider };
      }),
    render: ({ provider }: { provider: string }) => `Deleted the key for ${provider}.`,
  },
};
