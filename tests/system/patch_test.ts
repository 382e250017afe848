import assert from "node:assert/strict";
import { diffsApplyWith } from "../plugins/patch/diff_property.ts";
import { block } from "../plugins/patch/support.ts";
import { startModel } from "../support/model_server.ts";
import { sandbox } from "../support/sandbox.ts";
import { terminal } from "../support/tmux.ts";

Deno.test("patch -p1 of the diff gives exactly the intended files", () => diffsApplyWith("patch", ["-p1", "--fuzz=0"]));

Deno.test("at a terminal gen asks for a prompt, and shows a block while the reply is still arriving", async () => {
  const text = `## Plan\n\n- Use **more** 茶\n\n${block("tea.ini", "grams = 5\n", "grams = 7\n")}Still writ`;
  using model = startModel([{ text, hang: true }]);
  using box = sandbox({ "tea.ini": "grams = 5\n" }).use(model);
  await using term = await terminal(box);
  await term.enter("jig gen; echo status $?");
  await term.waitFor(/Prompt/);
  await term.enter("Stronger");
  await term.waitFor(/Plan\n\n- Use more 茶\n\nFile: tea.ini\n@@ -1,1 \+1,1 @@\n-grams = 5\n\+grams = 7\nStill writ$/);
  await term.keys("C-c");
  await term.waitFor(/status 130/);
  assert.equal((await box.jig("last", "--verbatim")).stdout, text);
});
