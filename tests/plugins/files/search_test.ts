import assert from "node:assert/strict";
import { requiredTexts } from "../../../plugins/files/ripgrep.ts";
import { tools } from "../../support/agent.ts";
import { holds, textOf } from "../../support/property.ts";

const TREE = {
  ".gitignore": "\ufeffdist/\r\n*.log\r\n!keep.log\r\n",
  ".git/info/exclude": "local.ts\n",
  ".git/config": "needle",
  ".hidden/a.ts": "needle",
  "dist/out.ts": "needle",
  "local.ts": "needle",
  "src/.gitignore": "gen.ts\n!b.log\n",
  "src/a.ts": "one\r\nNeedle two\r\nthree\r\nneedle 日本\r\n",
  "src/b.log": "needle",
  "src/c.log": "needle",
  "src/gen.ts": "needle",
  "src/z.bin": "needle\0",
  "keep.log": "needle",
};

const lines = async (t, tool, input) => (await t.call(tool, input)).content.split("\n");

Deno.test("Glob and Grep honour ignore files at every level, unless pointed into an ignored folder", async () => {
  await using t = await tools(TREE);
  assert.deepEqual(await lines(t, "Glob", { pattern: "**/*.{ts,log}" }), [
    ".hidden/a.ts",
    "keep.log",
    "src/a.ts",
    "src/b.log",
  ]);
  assert.deepEqual(await lines(t, "Glob", { pattern: "*.log", path: "src" }), ["src/b.log"]);
  assert.deepEqual(await lines(t, "Glob", { pattern: `${t.box.project}/src/*.ts` }), ["src/a.ts"]);
  assert.deepEqual(await lines(t, "Glob", { pattern: "*", path: "dist" }), ["dist/out.ts"]);
  const found = await lines(t, "Grep", { pattern: "needle", output_mode: "files_with_matches" });
  assert.deepEqual(found, [".hidden/a.ts", "keep.log", "src/a.ts", "src/b.log"]);
});

Deno.test("Grep has modes, context, case and pages", async () => {
  await using t = await tools(TREE);
  const grep = (input) => lines(t, "Grep", { pattern: "needle", path: "src", glob: "*.ts", ...input });
  assert.deepEqual(await grep({ pattern: "日.$" }), ["src/a.ts:4:needle 日本"]);
  assert.deepEqual(await grep({ ignore_case: true, output_mode: "count" }), ["src/a.ts:2"]);
  assert.deepEqual(await grep({ pattern: "two", context: 1 }), [
    "src/a.ts-1-one",
    "src/a.ts:2:Needle two",
    "src/a.ts-3-three",
  ]);
  assert.deepEqual(await grep({ pattern: "e", head_limit: 1, offset: 1 }), [
    "src/a.ts:2:Needle two",
    "[There is more. Narrow the search, or pass offset 2.]",
  ]);
  assert.match((await grep({ pattern: "(" }))[0], /Invalid regular expression/);
  assert.deepEqual(await grep({ pattern: "absent" }), ["No matches."]);
});

Deno.test("P1: Glob and Grep reveal nothing that Read may not read", async () => {
  const files = { "a.txt": "needle", "private/key.txt": "needle", "~/out.txt": "needle" };
  await using t = await tools(files, { rules: { deny: ["Read(path:private/*)"] } });
  for (
    const [name, target] of [["in.txt", "private/key.txt"], ["out.txt", t.box.path("~/out.txt")], ["home", t.box.home]]
  ) {
    Deno.symlinkSync(target, t.box.path(name));
  }
  assert.deepEqual(await lines(t, "Glob", { pattern: "**" }), ["a.txt"]);
  assert.deepEqual(await lines(t, "Grep", { pattern: "needle" }), ["a.txt:1:needle"]);
  assert.match((await t.call("Grep", { pattern: "needle", path: "private" })).content, /denied by the rule Read/);
  assert.match((await t.call("Grep", { pattern: "needle", path: "home" })).content, /needs approval/);
  assert.match((await t.call("Glob", { pattern: "../home/*" })).content, /leads out of the folder/);
});

Deno.test("the texts that ripgrep is asked for are in every line that the pattern matches", async () => {
  assert.deepEqual(requiredTexts("function \\w+\\(|class Foo?"), ["function ", "class Fo"]);
  const pattern = textOf([
    "ab",
    "b",
    "a",
    "|",
    "(",
    ")",
    "?",
    "*",
    "+",
    "{0,2}",
    "[ab|]",
    "\\.",
    ".",
    "\\x61",
    "(?!",
    "\\b",
    "]",
  ], 7);
  await holds(pattern, textOf(["a", "b", "ab", "."], 8), (source, line) => {
    let regex;
    try {
      regex = new RegExp(source);
    } catch {
      return;
    }
    if (regex.test(line)) assert.ok(requiredTexts(regex.source)?.some((text) => line.includes(text)) ?? true);
  });
});
