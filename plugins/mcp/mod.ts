import type { Plugin } from "jig";
import { atSlash, atTurnStart, runTool } from "./agent.ts";
import { commands } from "./commands.ts";
import type { Settings } from "./servers.ts";

export default {
  commands,
  events: { turn_start: atTurnStart, pre_send_message: atSlash },
  providedTool: runTool,
} satisfies Plugin<Settings>;
