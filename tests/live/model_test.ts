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
  // A small model calls any tool that it is shown.
  using box = liveSandbox({ "~/.config/jig/agents/talk.md": "---\ndisallowedTools: '*'\n---\nYou answer briefly." });
  const { events, result, stderr } = await box.run("--agent", "talk", "Say in one sentence what a compiler does.");
  const pieces = events.filter(({ type }) => type === "text").map(({ text }) => text);
  console.log(`${pieces.length} pieces, ${JSON.stringify(result.usage)}: ${JSON.stringify(result.text.slice(0, 200))}`);
  assert.equal(result.error, undefined, stderr);
  assert.ok(pieces.length > 1 && result.text && pieces.join("").endsWith(result.text));
  assert.ok(result.usage.input + result.usage.cacheRead + result.usage.cacheWrite > 0 && result.usage.output > 0);
});

Deno.test("a file is read and then edited, and the server takes each result back", async () => {
  using box = liveSandbox({
    "note.txt": "The word is marmalade.\n",
    "~/.config/jig/agents/editor.md": "---\ntools: Read, Edit\n---\nYou read and edit files.",
  });
  const turn = async (...args) => {
    const { events, result, stderr } = await box.run(
      "--agent",
      "editor",
      "--max-steps",
      "2",
      "--allow",
      "Edit",
      ...args,
    );
    const messages = events.flatMap(({ message }) => message ?? []);
    for (const { role, content, calls, usage } of messages) {
      console.log(role, JSON.stringify({ content: content.slice(0, 200), calls, usage }));
    }
    assert.ok(!result.error || result.error.kind === "max_steps", stderr);
    const answered = messages.findIndex(({ role }) => role === "tool");
    assert.ok(answered > 0, "the model called no tool");
    assert.ok(
      messages.slice(answered).some(({ role, usage }) => role === "assistant" && usage.output > 0),
      "no reply followed the result",
    );
    return messages[answered].content;
  };
  // One prompt for each call, since a model small enough for any machine makes no plans.
  assert.match(await turn('Call Read with file_path "note.txt".'), /marmalade/);
  await turn("--continue", 'Call Edit with file_path "note.txt", old_string "marmalade" and new_string "honey".');
  assert.equal(box.read("note.txt"), "The word is honey.\n");
});
