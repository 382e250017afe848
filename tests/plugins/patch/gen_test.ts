import assert from "node:assert/strict";
import { startModel } from "../../support/model_server.ts";
import { installed, sandbox, until } from "../../support/sandbox.ts";
import { block, fails, ok, outline, tree } from "./support.ts";

const EDIT = block("tea.ini", "grams = 5\n", "grams = 7\n");
const DIFF = "diff --git a/tea.ini b/tea.ini\n--- a/tea.ini\n+++ b/tea.ini\n@@ -1,1 +1,1 @@\n-grams = 5\n+grams = 7\n";
const tea = (more) => sandbox({ "tea.ini": "grams = 5\n", ...more });

Deno.test("gen prints only the diff, and last prints it again for git apply", async () => {
  using model = startModel([{
    text: ["Sure.\n\n", EDIT],
    usage: { input: 100, output: 10, cacheRead: 50, cost: 0.25 },
  }]);
  using box = tea().use(model);
  await ok(box, "add", "tea.ini");
  assert.deepEqual(await box.jig("gen", "Stronger", { input: "too weak\n" }), {
    code: 0,
    stdout: DIFF,
    stderr: "150 tokens sent (50 cached), 10 received. Cost $0.25, history $0.25.\n",
  });
  assert.equal(model.requests[0].body.tools, undefined);
  assert.deepEqual(outline(model.requests[0]), [
    "static tea.ini",
    "<stdin_content>\ntoo weak\n</stdin_content>\n<prompt>\nStronger\n</prompt>",
  ]);
  assert.equal(box.read("tea.ini"), "grams = 5\n");
  assert.equal((await box.exec("sh", ["-c", `${installed()} last | git apply`])).code, 0);
  assert.equal(box.read("tea.ini"), "grams = 7\n");
  const { pair_index, user, assistant } = await box.json("last");
  assert.deepEqual([pair_index, user.piped_content, assistant.mode, assistant.cost, assistant.derived], [
    0,
    "too weak\n",
    "diff",
    0.25,
    { unified_diff: DIFF },
  ]);
  await fails(box, /not_found/, "last", "--recompute");
  assert.equal(await ok(box, "last"), DIFF);
});

Deno.test("ask prints the text even if it has blocks, and last --diff prints their diff", async () => {
  using model = startModel([EDIT]);
  using box = tea().use(model);
  assert.equal(await ok(box, "ask", { input: "How?" }), EDIT);
  assert.equal(await ok(box, "last", "--diff"), DIFF);
  await fails(box, /There is no prompt/, "ask");
});

Deno.test("a reply that fails, or is cut off, gives no diff and is still saved", async () => {
  const replies = [[block("tea.ini", "sugar\n", ""), /not_found/], [{ text: EDIT, finish: "length" }, /truncated/], [{
    text: EDIT,
    cut: true,
  }, /truncated/]];
  using model = startModel(replies.map(([reply]) => reply));
  using box = tea({ "~/.config/jig/config.yaml": "retries: 0\n" }).use(model);
  for (const [reply, reason] of replies) {
    await fails(box, reason, "gen", "--apply", "Go");
    assert.equal(await ok(box, "last", "--verbatim"), reply.text ?? reply);
  }
  await fails(box, /truncated/, "last", "--recompute");
  assert.equal(box.read("tea.ini"), "grams = 5\n");
});

Deno.test("a failed request saves nothing, and an interrupted one keeps what came", async () => {
  using model = startModel([{ status: 400, body: { error: { message: "no thanks" } } }, {
    text: "Half a\n\nthought",
    hang: true,
  }]);
  using box = tea().use(model);
  await fails(box, /no thanks/, "ask", "One");
  await fails(box, /history is empty/, "last");
  const child = box.start("sh", ["-c", `exec ${installed()} ask Two >out`], { env: { JIG_FORCE_TTY: "1" } });
  await until(() => box.exists("out") && box.read("out"));
  child.kill("SIGINT");
  assert.equal((await child.done).code, 130);
  assert.equal(await ok(box, "last"), "Half a\n\nthought");
});

Deno.test("a link is followed inside the project, and never out of it", async () => {
  using model = startModel([
    block("alias", "grams = 5\n", "grams = 7\n"),
    block("out/new", "", "x\n"),
    block("dangling", "", "x\n"),
  ]);
  using box = tea({ "~/secret": "hush\n" }).use(model);
  const links = { alias: "tea.ini", out: box.home, dangling: `${box.home}/absent` };
  for (const [name, target] of Object.entries(links)) Deno.symlinkSync(target, box.path(name));
  await fails(box, /leads outside the project/, "add", "out/secret");
  assert.equal(await ok(box, "add", "alias"), "Added alias\n");
  assert.equal(await ok(box, "gen", "Go"), DIFF);
  await fails(box, /outside_project/, "gen", "Go");
  Deno.removeSync(box.path("alias"));
  Deno.symlinkSync(`${box.home}/secret`, box.path("alias"));
  await fails(box, /Left alias out[^]*outside_project/, "gen", "--apply", "Go");
  assert.ok(!model.requests[2].raw.includes("hush"));
});

Deno.test("in a project below the repository's root, the diff has the paths that git expects", async () => {
  using model = startModel([EDIT]);
  using box = sandbox({ "pkg/tea.ini": "grams = 5\n", "pkg/.jig/config.yaml": "" }).use(model);
  await box.exec("git", ["init", "-q"]);
  await box.exec("git", ["apply"], { cwd: "pkg", input: await ok(box, "gen", "Go", { cwd: "pkg" }) });
  assert.equal(box.read("pkg/tea.ini"), "grams = 7\n");
});

Deno.test("--apply makes, changes and deletes files, and keeps their conventions", async () => {
  using model = startModel([EDIT + block("new/a.txt", "", "hi\n") + block("old", "bye\n", "")]);
  using box = sandbox({ "tea.ini": "\ufeffkind = green\r\ngrams = 5", old: "bye\n" }).use(model);
  Deno.chmodSync(box.path("tea.ini"), 0o755);
  await ok(box, "gen", "--apply", "Go");
  assert.deepEqual(tree(box.project), { "tea.ini": "\ufeffkind = green\r\ngrams = 7", "new/a.txt": "hi\n" });
  assert.equal(Deno.statSync(box.path("tea.ini")).mode & 0o777, 0o755);
});

Deno.test("--apply changes nothing if a file changed while the model was writing", async () => {
  using box = tea();
  using model = startModel([() => (box.write({ "tea.ini": "grams = 5\nmine\n" }), block("a", "", "new\n") + EDIT)]);
  await ok(box.use(model), "add", "tea.ini");
  await fails(box, /Nothing was applied: tea.ini changed/, "gen", "--apply", "Go");
  await fails(box, /Nothing was applied: tea.ini changed/, "last", "--apply");
  assert.deepEqual(tree(box.project), { "tea.ini": "grams = 5\nmine\n" });
  await ok(box, "last", "--recompute", "--apply");
  assert.deepEqual(tree(box.project), { a: "new\n", "tea.ini": "grams = 7\nmine\n" });
});

Deno.test("--apply takes back what it has written if a later file cannot be", async () => {
  using model = startModel([block("a/new", "", "x\n") + EDIT + block("zoo", "", "a long line\n".repeat(20_000))]);
  using box = tea().use(model);
  await ok(box, "gen", "Go");
  const { code, stderr } = await box.exec("sh", [
    "-c",
    `trap "" XFSZ; ulimit -f 100; exec ${installed()} last --apply`,
  ]);
  assert.deepEqual([code, tree(box.project), box.exists("a")], [1, { "tea.ini": "grams = 5\n" }, false]);
  assert.match(stderr, /Nothing was applied, because zoo cannot be changed/);
});

Deno.test("--apply writes neither what a rule denies nor the rules", async () => {
  const rules = 'permissions: { deny: ["Edit(path:tea.ini)"] }\n';
  using model = startModel([EDIT, block(".jig/config.yaml", rules, "")]);
  using box = tea({ ".jig/config.yaml": rules }).use(model);
  await fails(box, /Nothing was applied. tea.ini: .*Edit\(path:tea.ini\)/, "gen", "--apply", "Go");
  await fails(box, /jig's own settings/, "gen", "--apply", "Go");
  assert.deepEqual(tree(box.project), { "tea.ini": "grams = 5\n", ".jig/config.yaml": rules });
});

Deno.test("a diff warns of a file that the model was not sent, and of one that git would skip from here", async () => {
  using model = startModel([EDIT]);
  using box = tea({ "sub/a": "" }).use(model);
  const { stdout, stderr } = await box.jig("gen", "Go", { cwd: "sub" });
  assert.equal(stdout, DIFF);
  assert.match(stderr, /changes tea.ini, which was not in the context[^]*`git apply` would skip/);
});

Deno.test("--retry tells the model why a block failed, at once or later, and gives up in the end", async () => {
  const miss = block("tea.ini", "grams = 6\n", "");
  using model = startModel([miss, miss, miss, EDIT]);
  using box = tea().use(model);
  await fails(box, /No diff \(not_found\)/, "gen", "--retry", "--no-history", "Go");
  assert.equal(model.requests.length, 3);
  const [prompt, reply, why] = outline(model.requests[1]);
  assert.deepEqual([prompt, reply], ["Go", miss.trim()]);
  assert.match(why, /Block 1, for tea.ini: the file has no whole line "grams = 6"/);
  assert.equal(await ok(box, "gen", "--retry"), DIFF);
  await fails(box, /nothing to retry/, "gen", "--retry");
});

Deno.test("a terminal gets Markdown and coloured diffs, live and from last, and no control of the model's", async () => {
  const reply = `Use **more** tea.\x1b[8m\n\n\`\`\`\n${block("tea.ini", "grams = 5\n", "grams = 7\x1b[8m\n")}\`\`\`\n`;
  using model = startModel([{ text: [...reply] }]);
  using box = tea().use(model);
  const env = { JIG_FORCE_TTY: "1" };
  const shown = "Use \x1b[1mmore\x1b[22m tea.\n\n\x1b[1mFile: tea.ini\x1b[22m\n\x1b[36m@@ -1,1 +1,1 @@\x1b[39m\n" +
    "\x1b[31m-grams = 5\x1b[39m\n\x1b[32m+grams = 7\\x1b[8m\x1b[39m\n";
  assert.equal(await ok(box, "gen", "Go", { env }), shown);
  assert.equal(await ok(box, "last", { env }), shown);
});

Deno.test("--apply leaves the user's settings alone in a project that is the home folder", async () => {
  using model = startModel([block(".config/jig/config.yaml", "", "retries: 1\n"), block("notes", "", "hi\n")]);
  using box = sandbox().use(model);
  await fails(box, /jig's own settings/, "gen", "--apply", "Go", { cwd: box.home });
  await ok(box, "gen", "--apply", "Go", { cwd: box.home });
  assert.deepEqual([box.exists(box.config), box.read("~/notes")], [false, "hi\n"]);
});
