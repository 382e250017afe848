// The agent loop: request, stream, run tools, repeat.
import { JigError } from "../../plugins/_kit/error.ts";
import { count, dollars } from "../../plugins/_kit/text.ts";
import type { ToolCall, ToolMessage } from "../session/message.ts";
import { fire, post, rootOf } from "./conversation.ts";
import { hear, hearSteer, loadCalls } from "./hear.ts";
import { systemPrompt } from "./prompt.ts";
import { withRoom } from "./room.ts";
import { type Step, takeStep } from "./step.ts";
import type { Input, Turn } from "./turn.ts";

/** How often the same call may fail, or replies be unusable, with no call succeeding in between. */
const MAX_FAILURES = 5;

/** How often a `turn_end` hook may keep one turn going. */
const MAX_REPRIEVES = 3;

/** Ends when the model has nothing more to do. It throws if a cancel, the provider or a limit ends the turn first. */
export async function runTurn(turn: Turn, prompt: Input): Promise<void> {
  const { conversation, signal } = turn;
  const { reminders, session, inbox } = conversation;
  if (!await hear(turn, prompt)) return;
  const system = systemPrompt(conversation);
  const start = await fire(turn, "turn_start", { user_input: prompt.text, system_prompt: system });
  turn.system = [start.changed.system_prompt ?? system, ...start.system].join("\n\n");
  reminders.push(...start.context, ...conversation.profile.reminder ? [conversation.profile.reminder] : []);

  const failures = new Map<string, number>();
  for (let steps = 0, reprieves = 0;; steps++) {
    signal.throwIfAborted();
    checkLimits(turn, steps);
    while (turn.steers.length) await hearSteer(turn, turn.steers.shift()!);
    for (const { from, text } of inbox.splice(0)) {
      await post(conversation, { role: "user", content: text, meta: { from } });
    }
    const step = await withRoom(turn, () => takeStep(turn));
    const results = await answerCalls(turn, step);
    signal.throwIfAborted();
    reminders.push(...(await fire(turn, "step_end")).context);
    countFailures(failures, step, results);
    if (step.calls.length || turn.steers.length || inbox.length) continue;

    const end = await fire(turn, "turn_end", {
      assistant_output: turn.text,
      messages: session.messages,
      stop_hook_active: reprieves > 0,
    });
    const objection = end.failed ? undefined : end.blocked;
    if (objection && reprieves++ < MAX_REPRIEVES) {
      await post(conversation, { role: "user", content: `You are not done yet. ${objection}`, meta: { from: "hook" } });
      continue;
    }
    if (objection) {
      await conversation.emit({
        type: "notice",
        text: `A hook has kept this turn going ${MAX_REPRIEVES} times, so it ends now.`,
      });
    }
    if (!turn.steers.length && !inbox.length) return;
  }
}

async function answerCalls(turn: Turn, step: Step): Promise<ToolMessage[]> {
  if (!step.calls.length) return [];
  if (!step.fault) return await (await loadCalls()).runCalls(turn, step.calls);
  for (const { id, name } of step.calls) {
    await post(turn.conversation, { role: "tool", callId: id, name, content: step.fault.text, isError: true });
  }
  return [];
}

function checkLimits({ conversation }: Turn, steps: number): void {
  const { limits: { maxSteps = Infinity }, model } = conversation;
  const { limits: { maxCostUsd }, tally: spend } = rootOf(conversation);
  if (steps >= maxSteps) throw new JigError("max_steps", `Stopped at the limit of ${count(maxSteps, "step")}.`);
  if (maxCostUsd === undefined) return;
  if (spend.costUsd === null) {
    const fix = `Give its price under "models" in config.yaml, or drop the limit.`;
    throw new JigError(
      "max_cost",
      `Stopped: what ${model.id} costs is unknown, so the cost limit cannot be kept. ${fix}`,
    );
  }
  if (spend.costUsd < maxCostUsd) return;
  throw new JigError(
    "max_cost",
    `Stopped at the cost limit of ${dollars(maxCostUsd)}, having spent ${dollars(spend.costUsd)}.`,
  );
}

function countFailures(failures: Map<string, number>, { calls, fault }: Step, results: ToolMessage[]): void {
  const countTo = (key: string): boolean => failures.set(key, (failures.get(key) ?? 0) + 1).get(key)! >= MAX_FAILURES;
  if (fault && countTo("unusable")) {
    const what = fault.kind === "length" ? "were cut off at the output limit" : "had broken arguments";
    throw new JigError(fault.kind, `Stopped: the model's tool calls ${what} ${MAX_FAILURES} times in a row.`);
  }
  if (results.some((result) => !result.isError)) return failures.clear();
  const keyOf = ({ name, input }: ToolCall): string => JSON.stringify([name, input]);
  for (const [key, result] of new Map(results.map((result, i) => [keyOf(calls[i]), result]))) {
    if (!countTo(key)) continue;
    const last = result.content.split("\n")[0].slice(0, 300).toWellFormed();
    throw new JigError(
      "repeated_failure",
      `Stopped: the same ${result.name} call failed ${MAX_FAILURES} times. ${last}`,
    );
  }
}
