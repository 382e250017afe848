// What a conversation's agent and rules together say about a call.
import { judge, type Judged, sceneOf, toolNamed } from "../permission/decide.ts";
import { isBare, joinRules, names } from "../permission/rules.ts";
import type { Verdict } from "../permission/verdict.ts";
import type { AgentTool, Conversation } from "./conversation.ts";

type Gate = Pick<Conversation, "workspace" | "rules" | "profile" | "skills">;

/** The agent is a ceiling: what it may not do is denied, whatever allows it. */
export function gate(
  conversation: Gate,
  tool: Judged & Pick<AgentTool, "alsoJudgedAs">,
  input: Record<string, unknown>,
): Verdict {
  const { workspace, profile: { name, readOnly, only, never = [] }, skills } = conversation;
  const scene = sceneOf(workspace, skills.flatMap(({ folder }) => folder ?? []));
  if (readOnly && (tool.effect === "write" || tool.effect === "run")) {
    return { decision: "deny", reason: `The ${name} agent only reads, and no rule lifts that.` };
  }
  const own = only?.filter((rule) => names(rule, tool.name));
  const isListed = !own || own.some(isBare) ||
    (own.length ? judge({ allow: own, deny: [] }, tool, input, scene).decision === "allow" : tool.effect === "none");
  if (!isListed) {
    return {
      decision: "deny",
      reason: `The ${name} agent may use only: ${only!.map(({ text }) => text).join(", ")}.`,
    };
  }

  const rules = joinRules(conversation.rules, { allow: [], deny: never });
  const verdict = judge(rules, tool, input, scene);
  const twin = verdict.decision !== "deny" && tool.alsoJudgedAs?.(input);
  const other = twin && judge(rules, toolNamed(twin.tool), twin.input, scene);
  return other && (other.decision === "deny" || (other.decision === "ask" && !other.rules)) ? other : verdict;
}
