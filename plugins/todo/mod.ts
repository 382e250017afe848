// Each command gets its arguments as plugin.yaml declares them, and returns data. `render` turns that into text, so
// `--json`, scripts and the agent's tools need no code of their own.
import type { Plugin } from "jig";
import { add, edit, finish, type Item, move, openList, remove, reopen, select, type Selection } from "./list.ts";
import { listing, said } from "./render.ts";

export default {
  commands: {
    todo: {
      async run(_, context) {
        if (!context.io?.interactive || !context.io.view?.terminal) return select(openList(context).read());
        // Loaded only here, so that the other commands start at once.
        await (await import("./screen.ts")).showList(context);
      },
      render: (selection: Selection | undefined, view) => selection ? listing(selection, view) : "",
    },

    "todo add": {
      run: ({ text }: { text: string[] }, context) =>
        openList(context).update((list) => ({ ...add(list, text.join(" ")), open: select(list).open })),
      render: (item: Item & { open: number }) => `${said("Added", [item])} (${item.open} open)`,
    },

    "todo list": {
      run: ({ done, undone }: { done: boolean; undone: boolean }, context) =>
        select(openList(context).read(), done === undone ? "all" : done ? "done" : "open"),
      render: listing,
    },

    "todo done": {
      async run({ id, report }: { id: number[]; report: boolean }, context) {
        const items = await openList(context).update((list) => finish(list, id));
        // Another plugin's command runs under that plugin's grant: this one cannot touch the report's file.
        if (report) { for (const { text } of items) await context.commands.run("report", { text }); }
        return items;
      },
      render: (items: Item[], { args }) => said(args.report ? "Finished and reported" : "Finished", items),
    },

    "todo reopen": {
      run: ({ id }: { id: number[] }, context) => openList(context).update((list) => reopen(list, id)),
      render: (items: Item[]) => said("Reopened", items),
    },

    "todo edit": {
      run: ({ id, text }: { id: number; text: string[] }, context) =>
        openList(context).update((list) => edit(list, id, text.join(" "))),
      render: (item: Item) => said("Changed", [item]),
    },

    "todo rm": {
      run: ({ id }: { id: number[] }, context) => openList(context).update((list) => remove(list, id)),
      render: (items: Item[]) => said("Deleted", items),
    },

    "todo move": {
      run: ({ id, place }: { id: number; place: string }, context) =>
        openList(context).update((list) => move(list, id, place)),
      render: (item: Item & { position: number }) => `${said("Moved", [item])} (position ${item.position})`,
    },

    "todo ids": {
      run: (_, context) =>
        openList(context).read().items.map(({ id, text, done }) => ({
          name: `${id}`,
          description: done ? `(done) ${text}` : text,
        })),
    },

    "todo import": {
      async run({ data, "dry-run": dryRun }: { data: string; "dry-run": boolean }, context) {
        const { importItems } = await import("./import.ts");
        const store = openList(context);
        return dryRun ? importItems(store.read(), data) : store.update((list) => importItems(list, data));
      },
      render: ({ added, skipped }: { added: number; skipped: number }) => `${added} added, ${skipped} skipped`,
    },
  },
} satisfies Plugin;
