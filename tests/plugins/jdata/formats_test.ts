// What the first release stored after importing the sample. Since then an entry was edited and two todos deleted.
import assert from "node:assert/strict";
import { loadHistory } from "../../../cli/repl/history.ts";
import { fixture, ROOT, sandbox } from "../../support/sandbox.ts";

const STORED = fixture("formats/daily_v1.json");

Deno.test("the stored records of an import keep the next one from bringing anything back", async () => {
  using box = sandbox(STORED);
  const { taken: { reports, todos, conversations } } = await box.json(
    "import",
    "jdata",
    `${ROOT}/tests/fixtures/jdata`,
  );
  assert.deepEqual([reports, todos, conversations], [7, 4, 5].map((skipped) => ({ added: 0, skipped })));
  assert.match((await box.jig("check", "all")).stdout, /Built the import command/);
  assert.deepEqual((await box.json("todo", "list")).items.map(({ id }) => id), [3, 4]);
});

Deno.test("a stored alias with arguments opens, and so does the REPL's history", async () => {
  using box = sandbox(STORED);
  assert.equal((await box.jig("ls")).stdout, "gs  program  git status --short\n");
  assert.deepEqual(await loadHistory(`${box.data}/history`), ["ls", "!git status", "todo add 整理发布说明"]);
});
