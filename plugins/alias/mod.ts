import type { Plugin, Provided, View } from "jig";
import { type Alias, type AliasContext, lineOf, named, readAliases, variableOf, variablesOf } from "./aliases.ts";
import { modify, remove, rename, set, tag, untag } from "./change.ts";
import { find, list, type Listed, renderList } from "./list.ts";
import { open } from "./open.ts";
import type { ScriptArgs } from "./scripts.ts";

function describe(alias: Alias): string {
  return `${alias.name} → ${lineOf(alias)}${alias.tags.length ? ` (${alias.tags.join(", ")})` : ""}`;
}

function provided(context: AliasContext): Provided[] {
  const aliases = readAliases(context), variables = variablesOf(aliases);
  return aliases.map((alias) => {
    const name = variableOf(alias.name);
    return {
      name: alias.name,
      description: lineOf(alias),
      help: `An alias: ${describe(alias)}`,
      complete: alias.tags.includes("editor") ? "files" : undefined,
      variable: { name, value: variables[name] },
    };
  });
}

export default {
  commands: {
    "set": { run: set, render: describe },
    "modify": { run: modify, render: describe },
    "rename": { run: rename, render: describe },
    "tag": { run: tag, render: describe },
    "untag": { run: untag, render: describe },
    "rm": {
      run: remove,
      render: (alias: Alias & { deleted: boolean }) =>
        `Removed ${describe(alias)}${alias.deleted ? ", and deleted its file" : ""}`,
    },
    "ls": {
      run: ({ kind = "all" }: { kind?: string }, context) => list([kind], context),
      render: (aliases: Listed[], view: View) => renderList(aliases, view),
    },
    "find": { run: find, render: (aliases: Listed[], view: View) => renderList(aliases, view, true) },
    "script": {
      run: async (args: ScriptArgs, context) => (await import("./scripts.ts")).writeScript(args, context),
      render: describe,
    },
    "alias names": {
      run: (_, context) => readAliases(context).map((alias) => ({ name: alias.name, description: lineOf(alias) })),
    },
    "alias import": {
      run: async (args: { data: string; "dry-run": boolean }, context) =>
        (await import("./import.ts")).importAliases(args, context),
    },
  },
  provider: {
    list: provided,
    async run(name, words, context) {
      const aliases = readAliases(context), alias = named(aliases, name);
      return alias && await open(alias, words, aliases, context);
    },
  },
} satisfies Plugin<AliasContext["settings"]>;
