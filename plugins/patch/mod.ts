// One module, since each further chunk costs a worker more than this code does. Only the Markdown renderer loads later.
import type { Plugin } from "jig";
import { listAddons, runAddon } from "./addons.ts";
import { handoff, takeback } from "./commands/agent.ts";
import { ask, gen, prompt, refine } from "./commands/ask.ts";
import { commit } from "./commands/commit.ts";
import { edit } from "./commands/edit.ts";
import * as files from "./commands/files.ts";
import * as history from "./commands/history.ts";
import { importAico } from "./commands/import_aico.ts";
import { last } from "./commands/last.ts";
import { log } from "./commands/log.ts";
import { status } from "./commands/status.ts";
import { summarize } from "./commands/summarize.ts";
import * as view from "./commands/view.ts";
import type { PatchContext } from "./state.ts";

export default {
  commands: {
    "init": view.init,
    "add": files.add,
    "drop": files.drop,
    ask,
    gen,
    prompt,
    refine,
    last,
    edit,
    "undo": history.undo,
    "redo": history.redo,
    log,
    status,
    "history start": history.start,
    "history dump": history.dump,
    "history splice": history.splice,
    "view list": view.list,
    "view new": view.create,
    "view switch": view.choose,
    "view fork": view.fork,
    "view rm": view.remove,
    "view model": view.setModel,
    "view files": files.list,
    "view handoff": handoff,
    "view takeback": takeback,
    commit,
    summarize,
    "import aico": importAico,
  },
  provider: { list: listAddons, run: runAddon },
} satisfies Plugin<PatchContext["settings"]>;
