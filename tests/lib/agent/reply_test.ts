import assert from "node:assert/strict";
import { thinkSplitter } from "../../../lib/model/think.ts";
import { defineTool } from "../../../mod.ts";
import { rig, tools } from "../../support/agent.ts";
import { sse, startModel } from "../../support/model_server.ts";
import { cut, fc, holds, textOf } from "../../support/property.ts";
import { MODELS, providersAt } from "../../support/providers.ts";
import { sandbox } from "../../support/sandbox.ts";

const read = defineTool({ name: "Read", description: "", effect: "none", run: () => "text" });
const config = (text) => ({ "~/.config/jig/config.yaml": text });
const PROTOCOLS = [MODELS[0], MODELS[2], MODELS[4]];

function split(pieces) {
  const parts = { text: "", reasoning: "" }, take = thinkSplitter(({ type, text }) => parts[type] += text);
  [...pieces, undefined].forEach((piece) => take(piece));
  return parts;
}

Deno.test("a leading <think> block is reasoning however the stream is cut, and any other is text", () => {
  holds(
    textOf(["<think>", "</think>", "<", "think>", "\n", " ", "a", "长"], 12),
    fc.array(fc.nat()),
    (text, places) => {
      const [whole, reasoning, rest = ""] = /^\s*<think>([^]*?)(?:<\/think>([^]*)|$)/.exec(text) ?? [];
      assert.deepEqual(
        split(cut(text, places)),
        whole ? { reasoning, text: rest.trimStart() } : { reasoning: "", text },
      );
    },
  );
});

Deno.test("a draft inside <think> is not applied, and is no part of a commit message", async () => {
  const block = (to) => `File: a.txt\n<<<<<<< SEARCH\none\n=======\n${to}\n>>>>>>> REPLACE\n`;
  using model = startModel([
    `<think>\n${block("draft")}</think>\n${block("final")}`,
    "<think>\nHm.\n</think>\n\nfeat: add a",
  ]);
  using box = sandbox({ "a.txt": "one\n" }).use(model);
  await box.exec("git", ["init", "-q"]);
  for (const line of ["init", "add a.txt", "gen --apply Change."]) await box.json(...line.split(" "));
  await box.exec("git", ["add", "a.txt"]);
  assert.deepEqual([box.read("a.txt"), (await box.jig("commit", "--print")).stdout], ["final\n", "feat: add a\n"]);
});

Deno.test("a call that is written as text is asked for again, and never run", async () => {
  const json = '{"name": "Read", "arguments": {"file_path": "a"}}';
  const written = [
    json,
    `\`\`\`json\n${json}\n\`\`\``,
    `I will read it.\n${json}`,
    `[${json}]`,
    `Let me look.\n<tool_call>\n${json}\n</tool_call>`,
    "<function=Read>\n<parameter=file_path>a</parameter>\n</function>",
    '<function_calls>\n<invoke name="Read">',
    `[TOOL_CALLS]Read{"file_path": "a"}`,
  ];
  const answers = [
    `Send this:\n\n\`\`\`\n<tool_call>\n${json}\n</tool_call>\n\`\`\`\nThat is all.`,
    '{"name": "kettle", "arguments": 2}',
    "Use `<tool_call>`.",
  ];
  for (const text of [...written, ...answers]) {
    await using t = await rig([text], { tools: [read] });
    assert.equal((await t.agent.run("Go.")).text, written.includes(text) ? "Done." : text);
    assert.ok(!t.events.some(({ type }) => type === "tool_start"));
  }
  await using t = await rig(() => json, { tools: [read] });
  const { error, text } = await t.agent.run("Go.");
  assert.deepEqual([error.kind, text, t.model.requests.length], ["call_as_text", "", 5]);
});

Deno.test("reasoning that shows only in the total is counted as output", async () => {
  const usage = { prompt_tokens: 27, completion_tokens: 45, total_tokens: 576 };
  await using t = await rig([{ sse: sse({ choices: [{ delta: { content: "Hi." }, finish_reason: "stop" }], usage }) }]);
  assert.deepEqual((await t.agent.run("Go.")).usage, { input: 27, output: 549, cacheRead: 0, cacheWrite: 0 });
});

Deno.test("status 413 makes room, whatever it says", async () => {
  const tooLarge = { status: 413, body: { error: { code: "rate_limit_exceeded", message: "Request too large" } } };
  const script = ({ bytes, body }, i) =>
    i < 4 ? "word ".repeat(1000) : !body.tools ? "Notes." : bytes > 15_000 ? tooLarge : "Fits.";
  await using t = await rig(script, { tools: [read], rewrites: "it compacts" });
  for (let i = 0; i < 4; i++) await t.agent.run("Go.");
  assert.equal((await t.agent.run("Go.")).text, "Fits.");
});

for (const model of PROTOCOLS) {
  Deno.test(`a reply past its size, or with too many calls, is not stored, and deep arguments are not (${model})`, async () => {
    const deep = `{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
    const script = [
      { text: Array(9).fill("x".repeat(1024 * 1024)) },
      { calls: [["Read", { a: "x".repeat(9 * 1024 * 1024) }]] },
      { calls: Array(257).fill(["Read", {}]) },
      { reasoning: "Hm.", calls: [["Read", deep]] },
    ];
    await using t = await rig(script, { model, env: providersAt, tools: [read] });
    for (const limit of [/8 Mi characters/, /8 Mi characters/, /256 calls/]) {
      assert.match((await t.agent.run("Go.")).error.message, limit);
    }
    assert.equal((await t.agent.run("Go.")).text, "Done.");
    assert.match(t.agent.messages.at(-2).content, /nested at most 64 deep/);
    assert.ok(JSON.stringify(t.agent.messages).length < 3000);
  });
}

Deno.test("empty deltas are a stall, and arguments that keep arriving are not", async () => {
  const chunk = (delta) => sse({ choices: [{ delta }] });
  const empty = [{}, { content: "" }, { role: "assistant", tool_calls: [{ index: 0, function: { arguments: "" } }] }];
  const slow = ['{"a":"', ...Array(60).fill("x"), '"}'].map((piece, i) =>
    chunk({ tool_calls: [{ index: 0, function: { name: i ? undefined : "Read", arguments: piece } }] })
  );
  const script = [{ sse: Array(700).fill(empty.map(chunk)).flat(), gapMs: 20 }, {
    sse: [...slow, sse("[DONE]")],
    gapMs: 30,
  }];
  await using t = await rig(script, { tools: [read], files: config("stall_timeout: 1") });
  assert.equal((await t.agent.run("Go.")).text, "Done.");
  assert.deepEqual(t.events.flatMap(({ reason }) => reason ?? []), [
    "The provider sent nothing for 1 s (see stall_timeout).",
  ]);
});

Deno.test("the same calls with the same results end the turn, after a warning", async () => {
  for (const period of [1, 2]) {
    await using t = await rig((_, i) => ({ calls: [["Read", { n: i % period }]] }), { tools: [read] });
    assert.deepEqual([(await t.agent.run("Go.")).error.kind, t.model.requests.length], [
      "repeated_call",
      20 * period + 1,
    ]);
    assert.match(t.model.requests.at(-1).raw, /keeps giving the same result/);
  }
});

Deno.test("waiting on a job is no loop", async () => {
  const start = ["Bash", { command: "sleep 600", run_in_background: true }];
  const waits = [["BashOutput", { bash_id: "bash_1" }], ["Bash", { command: "sleep 0.01" }]];
  const replies = [start, ...waits.flatMap((call) => Array(25).fill(call))].map((call) => ({ calls: [call] }));
  await using t = await rig(replies, {
    plugins: [],
    rules: { allowAll: true },
    files: config("plugins: { snapshots: { enabled: false } }"),
  });
  assert.deepEqual([(await t.agent.run("Go.")).error, t.model.requests.length], [undefined, 52]);
});

Deno.test("when the retries run out, the fallback model finishes the turn, and the next turn starts afresh", async () => {
  const files = config(`retries: 0\nfallback_model: ${MODELS[4]}`);
  const replies = [{ status: 529, body: {} }, { calls: [["Read", {}]] }, "Done.", { status: 401, body: {} }];
  await using t = await rig(replies, {
    model: MODELS[0],
    env: providersAt,
    tools: [read],
    files,
    rewrites: "it changes the model",
  });
  assert.deepEqual([(await t.agent.run("Go.")).text, (await t.agent.run("Go.")).error.kind], ["Done.", "auth"]);
  assert.deepEqual(t.model.requests.map(({ protocol }) => protocol), ["anthropic", "chat", "chat", "anthropic"]);
  assert.deepEqual([t.agent.messages[1].model, t.agent.model], [MODELS[4], MODELS[0]]);
  assert.match(t.notices()[0], /deepseek-v4-pro answers for the rest of this turn/);
});

Deno.test("the fallback model serves a plugin's request too", async () => {
  using model = startModel([{ status: 503, body: {} }, "Because."]);
  using box = sandbox(config("retries: 0\nfallback_model: openai/spare")).use(model);
  await box.json("init");
  assert.equal((await box.jig("ask", "Why?")).stdout.trim(), "Because.");
  assert.deepEqual(model.requests.map(({ body }) => body.model), ["demo", "spare"]);
});

Deno.test("a fallback model that cannot be used is named at the start, and hides no failure", async () => {
  using model = startModel([{ status: 503, body: { error: { message: "Down" } } }]);
  using box = sandbox(config("retries: 0\nfallback_model: opnai/spare")).use(model);
  const { events, result } = await box.run("Go.");
  const fault = /fallback_model cannot be used: Unknown provider "opnai"/;
  assert.match(events.find(({ type }) => type === "notice").text, fault);
  assert.equal(result.error.kind, "server");
  assert.match(result.error.message, /Down/);
  assert.match(result.error.message, fault);
});

Deno.test("a run that fell back says so once, and names the model that answered", async () => {
  using model = startModel([{ status: 503, body: {} }, "Done."]);
  using box = sandbox(config("retries: 0\nfallback_model: openai/spare")).use(model);
  const { stderr } = await box.jig("run", "Go.");
  assert.doesNotMatch(stderr, /Trying again/);
  assert.match(stderr, /^openai\/spare · /m);
});

Deno.test("a reply that never leaves its <think> block is said to hold only reasoning", async () => {
  await using t = await rig(["<think>Well"]);
  await t.agent.run("Go.");
  assert.deepEqual(t.notices(), ["The model's reply was empty, apart from its reasoning."]);
});

Deno.test("a tool that is not offered to this model is not suggested to it", async () => {
  await using t = await tools();
  assert.doesNotMatch((await t.call("Nope", {})).content, /apply_patch/);
});
