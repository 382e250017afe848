import assert from "node:assert/strict";
import { sandbox } from "../../support/sandbox.ts";
import { ok } from "./support.ts";

function withAddons(box, scripts) {
  for (const [path, script] of Object.entries(scripts)) {
    Deno.chmodSync(box.write({ [path]: `#!/bin/sh\n${script}\n` }).path(path), 0o755);
  }
  return box;
}

Deno.test("an addon gets its words, its input and the session, under aico's names too", async () => {
  using box = withAddons(sandbox(), {
    "~/.config/jig/addons/peek": 'cat; printf "[%s]" "$@"; test -f "$AICO_SESSION_FILE" && aico session-list; exit 3',
  });
  assert.deepEqual(await box.jig("peek", "a b", "--json", { input: "in" }), {
    code: 3,
    stdout: "in[a b][--json]main (active)\n",
    stderr: "",
  });
  assert.equal((await box.jig("session-fork", "side", "--", "jig", "peek")).stdout, "[]side (active)\n");
});

Deno.test("help lists addons, and runs only those that know --usage", async () => {
  using box = withAddons(sandbox({ "~/.config/jig/addons/notes.txt": "" }), {
    "~/.config/jig/addons/said": "# description: From a comment\ntouch ran",
    "~/.config/jig/addons/asked": '[ "$1" = --usage ] && echo From the flag',
    "~/.config/jig/addons/silent": "touch ran",
    "~/.config/jig/addons/log": "touch ran # --usage",
  });
  assert.match(
    await ok(box, "--help"),
    /Your own\n +asked +From the flag\n +said +From a comment\n +silent +An addon\n\n/,
  );
  assert.match(await ok(box, "help", "silent"), /It runs .*addons\/silent/);
  await ok(box, "log");
  assert.equal(box.exists("ran"), false);
});

Deno.test("a project's addon runs only while the project is trusted as it is", async () => {
  using box = withAddons(sandbox(), { ".jig/addons/own": "echo hello; touch ran # --usage" });
  await ok(box, "--help");
  const refused = await box.jig("own");
  assert.deepEqual([refused.code, box.exists("ran")], [2, false]);
  assert.match(refused.stderr, /Skipped own in .jig\/addons.*jig trust/);
  await ok(box, "trust");
  await ok(box, "init");
  assert.equal(await ok(box, "own"), "hello\n");
  assert.equal((await withAddons(box, { ".jig/addons/own": "echo changed" }).jig("own")).code, 2);
});
