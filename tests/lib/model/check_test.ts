import assert from "node:assert/strict";
import { startModel } from "../../support/model_server.ts";
import { png } from "../../support/picture.ts";
import { providersAt } from "../../support/providers.ts";
import { sandbox } from "../../support/sandbox.ts";

const DEEPSEEK = "deepseek/deepseek-v4-pro";
const config = (settings) => ({ "~/.config/jig/config.yaml": JSON.stringify(settings) });
const notices = ({ events }) => events.filter(({ type }) => type === "notice").map(({ text }) => text).join("\n");

function onDeepSeek(model, files) {
  const box = sandbox(files);
  Object.assign(box.env, providersAt(model), { JIG_MODEL: DEEPSEEK });
  return box;
}

Deno.test("the doctor names misspelt providers and models, and passes names that only the price table has", async () => {
  using model = startModel();
  using box = sandbox(config({
    providers: { deepsek: { key_command: "true" } },
    models: {
      "opnai/a": { context_window: 1000 },
      b: { same_as: "gpt-fiv" },
      c: { same_as: "claude-3-opus-latest" },
      "meta-llama/llama-4": { same_as: "gpt-5.5" },
    },
  })).use(model);
  const { status, detail } = (await box.json("doctor")).find(({ check }) => check === "model");
  assert.equal(status, "warning");
  assert.deepEqual(detail.match(/^\S+/gm), ["providers.deepsek", "models.opnai/a:", "models.b.same_as:"]);
  assert.match(notices(await box.run("Go.")), /providers.deepsek has no effect.*Did you mean "?deepseek/);
});

Deno.test("a suffix's unknown effort is sent with a warning, and its null is JSON's", async () => {
  using model = startModel();
  using box = onDeepSeek(model);
  const run = await box.run("--model", `${DEEPSEEK}+reasoning_effort=hgih+user=null`, "Go.");
  assert.match(notices(run), /takes the efforts none, high, max; not "hgih"/);
  assert.deepEqual([model.requests[0].body.reasoning_effort, model.requests[0].body.user], ["hgih", null]);
});

Deno.test("an effort stays with its session under JIG_MODEL, until the model is named", async () => {
  using model = startModel();
  using box = onDeepSeek(model);
  await box.run("--effort", "max", "Go.");
  await box.run("--continue", "Go.");
  await box.run("--continue", "--model", DEEPSEEK, "Go.");
  assert.deepEqual(model.requests.map(({ body }) => body.reasoning_effort), ["max", "max", undefined]);
});

Deno.test("waiting for key_command is no stall", async () => {
  using model = startModel();
  const providers = { deepseek: { key_command: "sleep 1.5; echo key", stall_timeout: 1 } };
  using box = onDeepSeek(model, config({ providers, retries: 0 }));
  assert.equal((await box.run("Go.")).result.error, undefined);
});

Deno.test("the user is told of a picture that is left out", async () => {
  using model = startModel();
  using box = sandbox({ "cut.png": png(3000, 10).slice(0, 50) }).use(model);
  assert.match(notices(await box.run("--image", "cut.png", "Go.")), /not sent a picture of 3000x10/);
});
