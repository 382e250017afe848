import assert from "node:assert/strict";
import { startModel } from "./model_server.ts";
import { ROOT } from "./sandbox.ts";

/** A clone of the source as it is now, made from a git URL. */
export async function cloneOf(box) {
  const sources = [...Deno.readDirSync(ROOT)].map(({ name }) => name).filter((name) =>
    !/^(\.|dist$|tests$|node_modules$)/.test(name)
  );
  box.write({ "../origin/.keep": "" });
  await box.exec("cp", ["-R", ...sources, `${box.root}/origin`], { cwd: ROOT });
  await box.exec("sh", [
    "-c",
    "git init -q && git add . && git -c user.name=T -c user.email=t@example.com commit -qm A",
  ], { cwd: "../origin" });
  await box.exec("git", ["clone", "-q", `file://${box.root}/origin`, `${box.root}/checkout`]);
  Deno.removeSync(`${box.root}/origin`, { recursive: true });
  return `${box.root}/checkout`;
}

/** Runs a custom plugin and an agent's turn, with no cache and no deno on PATH. */
export async function assertWorks(box, jig) {
  using model = startModel([{
    calls: [["Write", { file_path: "a", content: "A" }], ["Bash", { command: "cat a" }], ["Hello", {}]],
  }]);
  const env = { ...model.env, PATH: "/usr/bin:/bin", DENO_DIR: undefined };
  let last;
  for (const line of ["plugin new hello", "plugin add --yes hello", "run --allow-all Go."]) {
    last = await box.exec(jig, line.split(" "), { env });
    assert.equal(last.code, 0, last.stderr);
  }
  assert.deepEqual([last.stdout, model.results()], ["Done.\n", ["Created a.", "A", "Hello, world!"]]);
}
