import { tools } from "../../support/agent.ts";
import { toolsKnown } from "../../support/model_rules.ts";

/** The entry of a scripted server. */
export function scripted(script = {}, more = {}) {
  const args = ["run", "-A", "-q", "--no-config", `${import.meta.dirname}/scripted_server.ts`, JSON.stringify(script)];
  return { command: Deno.execPath(), args, ...more };
}

/** The files of a user with these servers. A busy machine gets all the time it needs, unless `wait` says otherwise. */
export function configured(servers, settings = {}) {
  return { "~/.config/jig/config.yaml": JSON.stringify({ plugins: { mcp: { servers, wait: 60, ...settings } } }) };
}

export function withServers(servers, settings = {}, options = {}) {
  return tools(configured(servers, settings), options);
}

/** The MCP tools that a request describes in full. */
export function offered(request) {
  return toolsKnown(request).filter((name) => name.startsWith("mcp__"));
}

export function pids(box) {
  return box.exists("pids") ? box.read("pids").split("\n").filter(Boolean).map(Number) : [];
}
