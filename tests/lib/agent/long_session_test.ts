// Random days of use, against a server that refuses what the real ones do.
import assert from "node:assert/strict";
import { createAgent, openToolkit } from "../../../mod.ts";
import { changeBetween, toolsKnown } from "../../support/model_rules.ts";
import { startModel } from "../../support/model_server.ts";
import { png } from "../../support/picture.ts";
import { fc, holdsFor } from "../../support/property.ts";
import { MODELS, providersAt, thinking } from "../../support/providers.ts";
import { sandbox } from "../../support/sandbox.ts";

const CALLS = [
  ["Read", { file_path: "a.txt" }],
  ["Read", { file_path: "big.txt" }],
  ["Read", { file_path: "pkg/b.txt" }],
  ["Read", { file_path: "shot.png" }],
  ["Write", { file_path: "made.txt", content: "line\n".repeat(300) }],
  ["Edit", { file_path: "a.txt", old_string: "one", new_string: "one two" }],
  ["LoadTools", { names: ["TaskCreate", "TaskList"] }],
  ["LoadTools", { names: ["BashOutput"] }],
  ["CallTool", { name: "TaskCreate", arguments: { title: "Sweep" } }],
  ["TaskList", {}],
  ["LoadSkill", { name: "review-change" }],
  ["Compact", {}],
  ["Unknown", {}],
  ["Read", '{"file_pa'],
];
const calls = fc.array(fc.constantFrom(...CALLS), { minLength: 1, maxLength: 3 });
const step = fc.oneof(
  { weight: 8, arbitrary: fc.record({ calls, thinks: fc.boolean(), steers: fc.constantFrom(false, false, true) }) },
  fc.record({ mishap: fc.constantFrom("cancel before", "cancel within", "empty", "cut off", "down") }),
);
const action = fc.oneof(
  { weight: 8, arbitrary: fc.record({ steps: fc.array(step, { maxLength: 4 }) }) },
  fc.record({ agent: fc.constantFrom("plan", "build", "reader") }),
  fc.record({ model: fc.constantFrom(...MODELS) }),
  {
    weight: 3,
    arbitrary: fc.record({
      write: fc.constantFrom(
        "a.txt",
        "AGENTS.md",
        "pkg/AGENTS.md",
        "~/.config/jig/style.md",
        ".jig/skills/tea/SKILL.md",
      ),
    }),
  },
  { weight: 2, arbitrary: fc.record({ slash: fc.constantFrom("/undo", "/undo", "/redo", "/compact") }) },
  fc.record({ remind: fc.constant("It is raining.") }),
  fc.record({ byHand: fc.constant({ tool: "Read", input: { file_path: "a.txt" } }) }),
  {
    weight: 2,
    arbitrary: fc.record({ restart: fc.constantFrom(".", "pkg"), disabled: fc.subarray(["Glob", "TaskList"]) }),
  },
);

const FILES = {
  "a.txt": "one\n",
  "big.txt": "a line of the big file\n".repeat(1500),
  "pkg/b.txt": "b\n",
  "shot.png": png(40, 30),
  "~/.config/jig/agents/reader.md": "---\ntools: Read, Grep\n---\nYou only read.",
};

async function live(first, actions) {
  let steps = [], agent, toolkit, excused = false, previous, edits = 0;
  const faults = [];
  function answer(request) {
    const { body } = request;
    if (!body.tools) return "Notes.";
    const compacted = agent.messages !== previous?.messages;
    const change = previous && !excused && !compacted && body.model === previous.request.body.model &&
      changeBetween(previous.request, request);
    if (change) faults.push(change);
    if (!toolsKnown(request).includes("Read")) faults.push("the tools are gone");
    [previous, excused] = [{ request, messages: agent.messages }, false];

    const { calls, thinks = true, steers, mishap } = steps.shift() ?? {};
    if (steers) agent.send({ type: "steer", text: "Also this." });
    if (mishap === "cancel before") agent.send({ type: "cancel" });
    if (mishap === "down") return { status: 500, body: {} };
    if (mishap === "empty") return thinking({ text: [] });
    if (mishap === "cut off") return thinking({ calls: [CALLS[0]], finish: "length" });
    if (mishap) return thinking({ text: "So far", hang: true });
    return thinks ? thinking(calls ? { calls } : "Done.") : { calls };
  }
  using model = startModel(answer, { rewrites: "it checks each request against the very last, itself" });
  using box = sandbox(FILES);

  async function start(folder, disabled) {
    const session = agent?.messages.length ? agent.sessionId : undefined, spec = agent?.model ?? first;
    const wasCompacted = previous && agent.messages !== previous.messages;
    await agent?.close();
    await toolkit?.close();
    const models = Object.fromEntries(MODELS.map((id) => [id, { context_window: 30_000 }]));
    box.write({ [box.config]: JSON.stringify({ models, retries: 0, disabled_tools: disabled }) });
    toolkit = await openToolkit({ cwd: box.path(folder), env: { ...box.env, ...providersAt(model) } });
    agent = await createAgent({ toolkit, session, model: spec, rules: { allowAll: true } });
    previous = session && previous && !wasCompacted ? { ...previous, messages: agent.messages } : undefined;
    (async (own) => {
      for await (const { type, text } of own.subscribe()) {
        if (type === "text" && text === "So far") own.send({ type: "cancel" });
      }
    })(agent);
  }

  try {
    await start(".", []);
    let reminded = false;
    for (const next of [...actions, { steps: [] }]) {
      if (next.write) box.write({ [next.write]: `# Tea\none, edit ${++edits}\n` });
      else if (next.restart) await start(next.restart, next.disabled);
      else if (next.agent || next.model) agent.send({ type: "switch", ...next });
      else if (next.remind) {
        agent.send({ type: "remind", text: next.remind });
        reminded = true;
      } else if (next.byHand) {
        const events = agent.subscribe({ droppable: true });
        agent.send({ type: "call", ...next.byHand });
        for await (const { type } of events) if (type === "result") break;
      } else if (next.slash) await agent.run(next.slash);
      else {
        steps = [...next.steps];
        const { error } = await agent.run("Go.");
        assert.ok(!error || (next.steps.length && ["interrupted", "server"].includes(error.kind)), error?.message);
        [excused, reminded] = [reminded, false];
      }
    }
    assert.deepEqual(faults, []);
  } finally {
    await agent?.close();
    await toolkit?.close();
  }
}

// A compaction and an undo give the conversation a new list of messages, which is how the test knows of them.
Deno.test("no ordinary use gets a refusal, or changes a prefix unless it compacts, undoes, reminds or changes model", async () => {
  await holdsFor(
    15,
    fc.constantFrom(...MODELS),
    fc.array(action, { minLength: 12, maxLength: 20 }),
    async (first, actions) => {
      await live(first, actions);
    },
  );
});
