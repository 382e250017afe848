import assert from "node:assert/strict";
import { Composer } from "../../../plugins/chat/composer.ts";
import { Memory } from "../../../plugins/chat/memory.ts";
import { startModel } from "../../support/model_server.ts";
import { sandbox } from "../../support/sandbox.ts";

Deno.test("without a terminal the chat answers once, on stdout, and piped input joins the prompt", async () => {
  using model = startModel(["Fine.", { status: 400, body: { error: { message: "Not that." } } }]);
  using box = sandbox().use(model);
  const { code, stdout } = await box.jig("ai", "--allow", "Edit", "Review", { input: "a diff" });
  assert.deepEqual([code, stdout], [0, "Fine.\n"]);
  assert.equal(model.requests[0].body.messages.at(-1).content, "Review\n\na diff");
  assert.ok(!model.requests[0].body.tools.some((tool) => tool.function.name === "Ask"));
  assert.equal((await box.jig("chat", "Again")).code, 1);
  assert.equal((await box.jig("chat")).code, 2);
});

Deno.test("a paste keeps its tabs and controls, folded, unfolded or short", () => {
  for (
    const [text, unfold] of [["\ta\tb\x1b[0m", false], ["\tx\n".repeat(20) + "end", false], [
      "x\ty\n".repeat(20) + "end",
      true,
    ]]
  ) {
    let sent;
    const composer = new Composer({
      terminal: { rows: 24 },
      completer: {},
      history: [],
      onChange() {},
      onSubmit: (all) => sent = all,
    });
    composer.press(`\x1b[200~${text.replaceAll("\n", "\r")}\x1b[201~`);
    if (unfold) composer.unfold();
    composer.press("\r");
    assert.equal(sent, text);
  }
});

Deno.test("a damaged history is reported once and never overwritten, and drafts are kept for each project", async () => {
  using box = sandbox({ "history.json": "{oops" });
  const warnings = [];
  const memory = new Memory(box.project, "/a", (text) => warnings.push(text));
  assert.deepEqual(memory.history(), []);
  memory.remember("hello");
  await memory.keepDraft("unsent");
  assert.deepEqual([warnings.length, box.read("history.json")], [1, "{oops"]);
  assert.deepEqual(["/a", "/b"].map((project) => new Memory(box.project, project, assert.fail).draft()), [
    "unsent",
    "",
  ]);
});
