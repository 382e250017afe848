// What a conversation's agent and rules together say about a call.
import { judge, type Judged, sceneOf, toolNamed } from "../permission/decide.ts";
import { isBare, joinRules, names, type Rules } from "../permission/rules.ts";
import type { Scene, Verdict } from "../permission/verdict.ts";
import type { AgentTool, Conversation } from "./conversation.ts";
import type { Profile } from "./profile.ts";

type Gate = Pick<Conversation, "workspace" | "rules" | "profile" | "skills" | "parent">;
type Input = Record<string, unknown>;

/** Why an agent's own role forbids the call, if it does. */
function ceiling({ name, readOnly, only }: Profile, tool: Judged, input: Input, scene: Scene): string | undefined {
  if (readOnly && (tool.effect === "write" || tool.effect === "run")) {
    return `The ${name} agent only reads, and no rule lifts that.`;
  }
  const own = only?.filter((rule) => names(rule, tool.name));
  if (!own || own.some(isBare)) return undefined;
  const isListed = own.length
    ? judge({ allow: own, deny: [] }, tool, input, scene).decision === "allow"
    : tool.effect === "none";
  return isListed ? undefined : `The ${name} agent may use only: ${only!.map(({ text }) => text).join(", ")}.`;
}

/** An agent is a ceiling, for its children too: what it may not do is denied, whatever allows it. */
export function gate(conversation: Gate, tool: Judged & Pick<AgentTool, "alsoJudgedAs">, input: Input): Verdict {
  const { workspace, skills } = conversation;
  const scene = sceneOf(workspace, skills.flatMap(({ folder }) => folder ?? []));
  let rules: Rules = { allow: [], deny: [] };
  for (let above: Gate | undefined = conversation; above; above = above.parent) {
    const reason = ceiling(above.profile, tool, input, scene);
    if (reason) return { decision: "deny", reason };
    rules = joinRules(rules, above.rules, { allow: [], deny: above.profile.never ?? [] });
  }
  const verdict = judge(rules, tool, input, scene);
  const twin = verdict.decision !== "deny" && tool.alsoJudgedAs?.(input);
  const other = twin && judge(rules, toolNamed(twin.tool), twin.input, scene);
  return other && (other.decision === "deny" || (other.decision === "ask" && !other.rules)) ? other : verdict;
}
