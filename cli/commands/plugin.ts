import { expandGrant, explainGrant, type Grant } from "../../lib/plugin/grant.ts";
import { plain } from "../../plugins/_kit/controls.ts";
import { styleOf } from "../../plugins/_kit/style.ts";
import type { CoreHandler } from "../cli.ts";

interface Listed {
  name: string;
  description: string;
  enabled: boolean;
  commands: string[];
  tools: string[];
  grant: Grant;
  can: string[];
  fullAuthority: boolean;
}

export const handlers: Record<string, CoreHandler> = {
  "plugin list": {
    async run(_, cli): Promise<Listed[]> {
      const { sources, plugins, workspace } = await cli.host();
      return sources.map(({ manifest }) => ({
        name: manifest.name,
        description: manifest.description,
        enabled: plugins.some((plugin) => plugin.manifest === manifest),
        commands: (manifest.commands ?? []).map(({ name }) => name),
        tools: (manifest.tools ?? []).map(({ name }) => name),
        grant: expandGrant(manifest, workspace),
        ...explainGrant(manifest, workspace),
      }));
    },
    render(plugins: Listed[], { color }) {
      const { bold, yellow } = styleOf(color);
      return plugins.map(({ name, description, enabled, commands, tools, can, fullAuthority }) =>
        [
          `${bold(name)}${enabled ? "" : " (off)"}: ${plain(description)}`,
          commands.length && `  Commands: ${[...new Set(commands.map((words) => words.split(" ")[0]))].join(", ")}`,
          tools.length && `  Tools: ${tools.join(", ")}`,
          `  Can ${plain(can.join("; ")) || "use only its own folders"}.`,
          fullAuthority && yellow("  That amounts to all that you can do yourself."),
        ].filter(Boolean).join("\n")
      ).join("\n\n");
    },
  },
};
