import type { Registry } from "../lib/plugin/sandbox.ts";

/** The built-in plugins, each under the name of its folder. Their tools and handlers run in this order. */
export const registry: Registry = {
  alias: () => import("./alias/mod.ts"),
  countdown: () => import("./countdown/mod.ts"),
  files: () => import("./files/mod.ts"),
  jdata: () => import("./jdata/mod.ts"),
  shell: () => import("./shell/mod.ts"),
  cost: () => import("./cost/mod.ts"),
  web: () => import("./web/mod.ts"),
  browser: () => import("./browser/mod.ts"),
  todo: () => import("./todo/mod.ts"),
  report: () => import("./report/mod.ts"),
  "report-sync": () => import("./report-sync/mod.ts"),
  patch: () => import("./patch/mod.ts"),
  "report-draft": () => import("./report-draft/mod.ts"),
  schedule: () => import("./schedule/mod.ts"),
  tasks: () => import("./tasks/mod.ts"),
  subagents: () => import("./subagents/mod.ts"),
  team: () => import("./team/mod.ts"),
  serve: () => import("./serve/mod.ts"),
  screen: () => import("./screen/mod.ts"),
  rules: () => import("./rules/mod.ts"),
  snapshots: () => import("./snapshots/mod.ts"),
  slash: () => import("./slash/mod.ts"),
  chat: () => import("./chat/mod.ts"),
};
