import type { CommandHandler, Plugin } from "jig";
import type { PatchContext } from "./state.ts";

type Settings = PatchContext["settings"];

/** Loads a command's file only when it runs, so that `last` does not wait for the code of `gen`. */
function from<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, CommandHandler<Settings>>>,
  name: Name,
): CommandHandler<Settings> {
  let handler: CommandHandler<Settings>;
  return {
    run: async (args, context) => (handler = (await load())[name]).run(args, context),
    render: (data, view) => handler.render?.(data, view) ?? "",
    exitCode: (data) => handler.exitCode?.(data) ?? 0,
  };
}

const agent = () => import("./commands/agent.ts");
const ask = () => import("./commands/ask.ts");
const files = () => import("./commands/files.ts");
const history = () => import("./commands/history.ts");
const view = () => import("./commands/view.ts");

export default {
  commands: {
    "init": from(view, "init"),
    "add": from(files, "add"),
    "drop": from(files, "drop"),
    "context-files": from(files, "list"),
    "ask": from(ask, "ask"),
    "gen": from(ask, "gen"),
    "prompt": from(ask, "prompt"),
    "refine": from(ask, "refine"),
    "last": from(() => import("./commands/last.ts"), "last"),
    "edit": from(() => import("./commands/edit.ts"), "edit"),
    "undo": from(history, "undo"),
    "redo": from(history, "redo"),
    "log": from(() => import("./commands/log.ts"), "log"),
    "status": from(() => import("./commands/status.ts"), "status"),
    "history start": from(history, "start"),
    "history dump": from(history, "dump"),
    "history splice": from(history, "splice"),
    "view list": from(view, "list"),
    "view new": from(view, "create"),
    "view switch": from(view, "choose"),
    "view fork": from(view, "fork"),
    "view rm": from(view, "remove"),
    "view model": from(view, "setModel"),
    "agent-handoff": from(agent, "handoff"),
    "agent-takeback": from(agent, "takeback"),
    "commit": from(() => import("./commands/commit.ts"), "commit"),
    "summarize": from(() => import("./commands/summarize.ts"), "summarize"),
    "import aico": from(() => import("./commands/import_aico.ts"), "importAico"),
  },
  provider: {
    list: async (context) => (await import("./addons.ts")).listAddons(context),
    run: async (name, words, context) => (await import("./addons.ts")).runAddon(name, words, context),
  },
} satisfies Plugin<Settings>;
