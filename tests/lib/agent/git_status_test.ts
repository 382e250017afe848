import assert from "node:assert/strict";
import { startModel } from "../../support/model_server.ts";
import { sandbox } from "../../support/sandbox.ts";

const COMMIT = "git init -qb tea && git add . && git -c user.name=T -c user.email=t@example.com commit -qm A";

async function promptAfter(script, ...flags) {
  using model = startModel();
  using box = sandbox({ "a.txt": "one\n", ".gitattributes": "* filter=x\n" }).use(model);
  assert.equal((await box.exec("sh", ["-c", `${COMMIT} && ${script}`])).code, 0);
  await box.run(...flags, "Go.");
  assert.ok(!box.exists("../ran"), "a program that the repository names was run");
  return model.requests[0].body.messages[0].content.split(/\nDate: \d{4}-\d\d-\d\d\n\n/)[1];
}

Deno.test("the model is told the date, the branch and what is uncommitted, but not what it may not read", async () => {
  assert.equal(await promptAfter("true"), "Git, when jig started: branch tea, nothing uncommitted");
  assert.equal(
    await promptAfter("echo two >a.txt && touch 笔记 secret 'odd\nname'", "--deny", "Read(path:secret)"),
    "Git, when jig started: branch tea, uncommitted:\n M a.txt\n?? odd?name\n?? 笔记\nand 1 more",
  );
});

Deno.test("no program that a repository's settings name is run for it", async () => {
  assert.match(await promptAfter("git config core.fsmonitor 'touch ../ran'"), /nothing uncommitted/);
  assert.equal(await promptAfter("git config filter.x.clean 'touch ../ran' && echo two >a.txt"), "Git branch: tea");
});
