import assert from "node:assert/strict";
import { Snapshot } from "../../../plugins/patch/project_files.ts";
import { evaluate } from "../../../plugins/patch/reply/draft.ts";
import { parseReply, replyParser } from "../../../plugins/patch/reply/parse.ts";
import { cut, fc, holds, textOf } from "../../support/property.ts";
import { fixture, sandbox } from "../../support/sandbox.ts";
import { diffsApplyWith } from "./diff_property.ts";
import { block, outcomeOf } from "./support.ts";

function parseChunks(chunks) {
  const parser = replyParser();
  return [...chunks.flatMap((chunk) => parser.push(chunk)), ...parser.end()];
}

Deno.test("every case of the table gives its files or its failure, in chunks of any size", () => {
  for (const { name, files, reply, expect } of fixture("patches.json")) {
    using box = sandbox(files);
    assert.deepEqual(outcomeOf(box, reply), expect, name);
    for (let size = 1; size < reply.length; size++) {
      assert.deepEqual(parseChunks(reply.match(new RegExp(`[^]{1,${size}}`, "g"))), parseReply(reply), name);
    }
  }
});

Deno.test("chunking changes nothing", () => {
  const pieces = ["File: a", "<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE"].flatMap((text) => [text, `\n${text}\n`]);
  return holds(textOf([...pieces, "\n", "\r", " ", "x", "🍵", "```"], 40), fc.array(fc.nat()), (reply, places) => {
    assert.deepEqual(parseChunks(cut(reply, places)), parseReply(reply));
  });
});

Deno.test("a block is given as soon as its closing line has ended", () => {
  const parser = replyParser();
  assert.deepEqual(parser.push("Hi\nFile: a\n<<<<<<< SEARCH\nx\n=======\n>>>>>>> REPLACE").map(({ type }) => type), [
    "prose",
    "header",
  ]);
  assert.deepEqual(parser.push("\nmore").map(({ body }) => body), [["x", "======="]]);
});

Deno.test("git apply of the diff gives exactly the intended files", () => diffsApplyWith("git", ["apply"]));

Deno.test("the rules hold at their edges", () => {
  const cases = [
    ["a\nb", block("f", "b\n", ""), "a"],
    ["a\r\nb", block("f", "b\n", "c\nd\n"), "a\r\nc\r\nd"],
    ["\ufeff", block("f", "", "a\n"), "\ufeffa\n"],
    ["a\nb\n", block("./f", "a\n", "c\n") + block("x/../f", "c\nb\n", "d\n"), "d\n"],
    ["a\n", block("f", "a\n", "") + block("f", "", "b\n"), "b\n"],
    ["Title\nx\n", block("f", "Title\n", "Name\n=======\n"), "Name\n=======\nx\n"],
    ["T\n=======\nx\n", block("f", "T\n=======\nx\n", "U\n=======\ny\n"), "U\n=======\ny\n"],
    ["  a\n", block("f", "    a\n", "    a\nb\n"), "      a\n  b\n"],
    ["a\n", block("f", " \n", "b\n"), { failed: "blank_search" }],
    ["a\n", "<<<<<<< SEARCH\na\n=======\n>>>>>>> REPLACE\n", { failed: "malformed" }],
    ["a\n", `${block("f", "z\n", "")}<<<<<<< SEARCH\n`, { failed: "truncated" }],
    ["a\n", block("f/g", "", "b\n"), { failed: "already_exists" }],
    ["a\n", block("d/g", "", "b\n") + block("d", "", "b\n"), { failed: "already_exists" }],
    ["a\0\n", block("f", "a\n", "b\n"), { failed: "unreadable" }],
    ["a\n", block("n".repeat(300), "", "b\n"), { failed: "unreadable" }],
    ...["/f", "~/f", "../project/f", ".git/hooks/x", "sub/.GIT/config"].map((
      path,
    ) => ["a\n", block(path, "", "b\n"), { failed: "outside_project" }]),
  ];
  for (const [before, reply, after] of cases) {
    using box = sandbox({ f: before });
    assert.deepEqual(outcomeOf(box, reply), typeof after === "string" ? { files: { f: after } } : after, reply);
  }
});

Deno.test("a reason tells the model where its block went wrong, and quotes only a file that it was sent", () => {
  using box = sandbox({ f: "a\nb\nc\na\n" });
  const snapshot = new Snapshot(box.project);
  const reason = (search) => evaluate(block("f", search, ""), snapshot).failure.reason;
  assert.equal(
    reason("a\nb\nx\n"),
    'Block 1, for f: SEARCH matches up to line 2; then the file differs where SEARCH has "x".',
  );
  snapshot.readContext(["f"], assert.fail);
  assert.equal(reason("a\n"), "Block 1, for f: SEARCH matches at lines 1, 4. It needs more lines to be unique.");
  assert.equal(
    reason("a\nb\nx\n"),
    'Block 1, for f: SEARCH matches up to line 2; then the file has "c" where SEARCH has "x".',
  );
});
