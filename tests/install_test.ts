import assert from "node:assert/strict";
import { startModel } from "./support/model_server.ts";
import { installed, ROOT, sandbox } from "./support/sandbox.ts";

Deno.test("the installed command works with the checkout deleted, no cache and no deno on PATH", async () => {
  using model = startModel([{ calls: [["Write", { file_path: "a", content: "A" }], ["Bash", { command: "cat a" }]] }]);
  using box = sandbox().use(model);
  const checkout = `${box.root}/checkout`, root = `${box.root}/it's here`;
  Deno.mkdirSync(checkout);
  const sources = [...Deno.readDirSync(ROOT)].map(({ name }) => name).filter((name) =>
    !/^(\.|dist$|tests$|node_modules$)/.test(name)
  );
  await box.exec("cp", ["-R", ...sources, checkout], { cwd: ROOT });
  const installing = await box.exec(Deno.execPath(), ["task", "install"], {
    cwd: checkout,
    env: { DENO_INSTALL_ROOT: root },
  });
  assert.equal(installing.code, 0, installing.stderr);
  Deno.removeSync(checkout, { recursive: true });
  const { stdout } = await box.exec(`${root}/bin/jig`, ["run", "--allow-all", "Go."], {
    env: { PATH: "/usr/bin:/bin", DENO_DIR: undefined },
  });
  assert.deepEqual([stdout, model.results()], ["Done.\n", ["Created a.", "A"]]);
});

Deno.test("the bundle's start-up path names no node: module, no lazy chunk, and no other plugin", () => {
  const folder = /exec '?(.*?)\/deno/.exec(Deno.readTextFileSync(installed()))[1];
  const atStart = (name) => {
    const code = Deno.readTextFileSync(`${folder}/${name}`);
    return code + [...code.matchAll(/(?:from|import)"\.\/([\w.-]+)"/g)].map(([, chunk]) => atStart(chunk)).join("");
  };
  const [main, worker] = ["main.js", "worker-alias.js"].map(atStart);
  assert.doesNotMatch(main + worker, /(from|import) ?"node:/);
  assert.equal(main.match(/import\("\.\//g), null);
  assert.equal(worker.match(/import\("\.\//g).length, 1);
});
