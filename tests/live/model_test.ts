// Talks to a real model. See docs/development.md.
import assert from "node:assert/strict";
import { sandbox } from "../support/sandbox.ts";

const model = Deno.env.get("JIG_LIVE_MODEL") ?? assert.fail("Set JIG_LIVE_MODEL, as in llamacpp/default.");
const provider = model.split("/")[0];

function liveSandbox(files) {
  const endpoint = { base_url: Deno.env.get("JIG_LIVE_BASE_URL"), protocol: Deno.env.get("JIG_LIVE_PROTOCOL") };
  const settings = { providers: { [provider]: endpoint }, models: { [model.split("+")[0]]: { max_output: 400 } } };
  const box = sandbox({ ...files, "~/.config/jig/config.yaml": JSON.stringify(settings) });
  delete box.env.OLLAMA_BASE_URL;
  Object.assign(box.env, { JIG_MODEL: model, [`${provider.toUpperCase()}_API_KEY`]: Deno.env.get("JIG_LIVE_API_KEY") });
  return box;
}

Deno.test("an answer streams in pieces, with its usage", async () => {
  using box = liveSandbox();
  const { events, result, stderr } = await box.run(
    "--max-steps",
    "3",
    "Without using a tool, say in one sentence what a compiler does.",
  );
  const pieces = events.filter(({ type }) => type === "text").map(({ text }) => text);
  console.log(`${pieces.length} pieces, ${JSON.stringify(result.usage)}: ${JSON.stringify(result.text.slice(0, 200))}`);
  assert.equal(result.error, undefined, stderr);
  assert.ok(pieces.length > 1 && result.text && pieces.join("").endsWith(result.text));
  assert.ok(result.usage.input + result.usage.cacheRead + result.usage.cacheWrite > 0 && result.usage.output > 0);
});

Deno.test("a tool is called, and the server takes its result back", async () => {
  using box = liveSandbox({ "note.txt": "The word is marmalade.\n" });
  const { events, result, stderr } = await box.run("--max-steps", "2", "Call the Read tool with file_path note.txt.");
  const messages = events.flatMap(({ message }) => message ?? []);
  for (const { role, content, calls, usage } of messages) {
    console.log(role, JSON.stringify({ content: content.slice(0, 200), calls, usage }));
  }
  assert.ok(!result.error || result.error.kind === "max_steps", stderr);
  const answered = messages.findIndex(({ role, content }) => role === "tool" && content.includes("marmalade"));
  assert.ok(answered > 0, "the model never read the file");
  assert.ok(
    messages.slice(answered).some(({ role, usage }) => role === "assistant" && usage.output > 0),
    "no reply followed the result",
  );
});
