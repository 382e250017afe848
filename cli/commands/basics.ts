// The small commands that a prompt is expected to have.
import config from "../../deno.json" with { type: "json" };
import type { CoreHandler } from "../cli.ts";
import { stdout } from "../output.ts";

const VERSION = { version: config.version, os: Deno.build.os, arch: Deno.build.arch, deno: Deno.version.deno };

export const handlers: Record<string, CoreHandler> = {
  version: {
    run: () => VERSION,
    render: ({ version, os, arch, deno }: typeof VERSION) => `jig ${version} (${os} ${arch}, Deno ${deno})`,
  },
  clear: {
    run() {
      if (stdout.terminal) stdout.raw("\x1b[H\x1b[2J");
    },
  },
  // The REPL acts on this one itself. Anywhere else there is nothing to leave.
  exit: { run() {} },
};
