import assert from "node:assert/strict";
import { Transcript } from "../../../plugins/shell/transcript.ts";
import { tools } from "../../support/agent.ts";
import { startModel } from "../../support/model_server.ts";
import { fc, holds, textOf } from "../../support/property.ts";
import { installed, isAlive, sandbox, until } from "../../support/sandbox.ts";

const job = (command) => ["Bash", { command, run_in_background: true }];
const GATE = "until [ -e go ]; do sleep 0.02; done";
const pidIn = (box) => until(() => box.exists("pid") && box.read("pid").trim());

Deno.test("a job is read from a cursor, and a filter loses nothing", async () => {
  await using t = await tools();
  const poll = async (input) => (await t.call("BashOutput", { id: "bash_1", ...input })).content;
  assert.match((await t.call(...job(`echo one; echo two >&2; ${GATE}; echo three`))).content, /^Started job bash_1\./);
  await until(async () => await poll({ filter: "^two$" }) === "two\n[bash_1: running. Next cursor: 8.]");
  assert.equal(await poll(), "one\ntwo\n[bash_1: running. Next cursor: 8.]");
  assert.equal(await poll(), "[bash_1: running. Next cursor: 8.]");
  t.box.write({ go: "" });
  assert.equal(await poll({ wait: 20 }), "three\n[bash_1: exited with status 0. Next cursor: 14.]");
  assert.match(await poll({ cursor: 4 }), /^two\nthree\n/);
  assert.match(await poll({ filter: "(" }), /^The filter is not valid/);
  assert.match(await poll({ id: "bash_9" }), /^There is no job bash_9\..*bash_1 \(exited/);
});

Deno.test("the end of a job reaches the model, and a kill ends all that the job started", async () => {
  await using t = await tools();
  await t.step(job(`${GATE}; echo broken; exit 3`), job("sleep 60 & echo $! >pid; wait"));
  const pid = await pidIn(t.box);
  assert.match((await t.call("BashKill", { id: "bash_2" })).content, /^bash_2 \(killed\)/);
  await until(() => !isAlive(pid));
  t.box.write({ go: "" });
  const told = () => t.agent.messages.filter(({ meta }) => meta?.from === "shell").map(({ content }) => content);
  await until(async () => (await t.agent.run("Any news?"), told().length));
  assert.deepEqual(told(), [
    `[A background job has ended: bash_1 (exited with status 3): ${GATE}; echo broken; exit 3]\nIts new output:\nbroken`,
  ]);
});

Deno.test("a cancel leaves a job running, and closing the conversation ends it", async () => {
  await using t = await tools();
  const turn = t.step(job("echo $$ >pid; sleep 60"), ["BashOutput", { id: "bash_1", wait: 60 }]);
  const pid = await pidIn(t.box);
  await until(() => t.events.some(({ tool }) => tool === "BashOutput"));
  t.agent.send({ type: "cancel" });
  await assert.rejects(turn, /Interrupted/);
  assert.match((await t.call("BashOutput", {})).content, /^bash_1 \(running\)/);
  assert.ok(isAlive(pid));
  await t.agent.close();
  await until(() => !isAlive(pid));
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  Deno.test(`no job survives ${signal}`, async () => {
    await using model = startModel([{ calls: [job("echo $$ >pid; sleep 60")] }, { text: "Waiting", hang: true }]);
    using box = sandbox().use(model);
    const jig = box.start(installed(), ["run", "--allow-all", "Go"]);
    const pid = await pidIn(box);
    jig.kill(signal);
    await jig.done;
    await until(() => !isAlive(pid));
  });
}

Deno.test("pages of a transcript add up to it, and a flood keeps its end", () => {
  holds(textOf(["a", "\n", "日", "😀"], 60), fc.integer({ min: 2, max: 9 }), (text, size) => {
    const transcript = new Transcript();
    transcript.add(text);
    let read = "";
    while (read.length < text.length) read += transcript.read(read.length, size).text;
    assert.equal(read, text);
  });
  const flood = new Transcript();
  for (let i = 0; i < 3000; i++) flood.add(`${"x".repeat(999)}\n`);
  assert.ok(flood.read(0, 100).lost > 0);
  assert.deepEqual(flood.read(2_999_998, 100), { text: "x\n", next: 3_000_000, lost: 0 });
});

Deno.test("jobs answer to Claude Code's names for the tools and their arguments", async () => {
  await using t = await tools();
  const said = async (name, input) => (await t.call(name, input)).content;
  await t.step(job(`${GATE}; sleep 0.2; echo over`), job("sleep 60"), job("sleep 60"));
  const running = "[bash_1: running. Next cursor: 0.]";
  assert.equal(await said("BashOutput", { bash_id: "bash_1" }), running);
  assert.equal(await said("TaskOutput", { task_id: "bash_1", block: false, timeout: 600_000 }), running);
  assert.equal(await said("TaskOutput", { task_id: "bash_1", block: true, timeout: 1000 }), running);
  t.box.write({ go: "" });
  assert.match(await said("TaskOutput", { task_id: "bash_1", block: true }), /^over\n\[bash_1: exited with status 0/);
  assert.equal(await said("KillShell", { shell_id: "bash_2" }), "bash_2 (killed): sleep 60");
  assert.equal(await said("TaskStop", { task_id: "bash_3" }), "bash_3 (killed): sleep 60");
});
