// Bundles the command into a folder that needs nothing beside it: `main.js`, `worker.js` and their lazy chunks.
import config from "../deno.json" with { type: "json" };
import { loadBuiltins } from "../plugins/builtins.ts";
import { registry } from "../plugins/registry.ts";

export const ROOT: string = Deno.realPathSync(`${import.meta.dirname}/..`);

/** What the bundle must be run with. A project's own `deno.json` or `package.json` must never affect jig. */
export const RUN_FLAGS: string[] = ["-A", "--no-prompt", "--no-config", "--no-lock", "--unstable-worker-options"];

/** Runs Deno, and fails with what it said. */
export async function deno(args: string[], options: Deno.CommandOptions = {}): Promise<void> {
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args, ...options }).output();
  if (!success) throw new Error(`deno ${args[0]} failed:\n${new TextDecoder().decode(stderr)}`);
}

function rewrite(folder: string, change: (code: string) => string): void {
  for (const { name } of [...Deno.readDirSync(folder)].filter(({ name }) => name.endsWith(".js"))) {
    Deno.writeTextFileSync(`${folder}/${name}`, change(Deno.readTextFileSync(`${folder}/${name}`)));
  }
}

/** If one package calls `require`, the bundler has every entry load `node:module`, which takes as long as Deno's start. */
function deferRequire(code: string): string {
  return code.replace(
    /import\s*\{\s*createRequire as (__deno_internal_createRequire)\s*\}\s*from\s*"node:module";/,
    'var $1=url=>id=>globalThis.process.getBuiltinModule("node:module").createRequire(url)(id);',
  );
}

/** Before it runs anything, Deno reads every file that an `import("…")` names, unless the name is an expression. */
function hideLazyImports(code: string): string {
  return code.replace(/\bimport\(("\.\/[\w.-]+\.js")\)/g, "import((0,$1))");
}

/**
 * A worker may import only what it was seen to name, so there the names cannot be hidden. Each plugin gets a copy of
 * the entry that names no other plugin.
 */
function writeWorkerEntries(folder: string): void {
  const code = Deno.readTextFileSync(`${folder}/worker.js`);
  for (const name of Object.keys(registry)) {
    const own = code.replace(
      /"?([\w-]+)"?:\(\)=>import\("[^"]+"\)/g,
      (line, key) => key === name ? line : `"${key}":0`,
    );
    Deno.writeTextFileSync(`${folder}/worker-${name}.js`, own);
  }
}

/** `launcher` is the command that will start the bundle. A single executable needs none. */
export async function bundle(outdir: string, launcher?: string): Promise<void> {
  const scratch = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "jig-build-" }));
  const source = (path: string): string => import.meta.resolve(`../${path}`);
  const { manifests, skills } = await loadBuiltins();
  const imports = { ...config.imports, jig: source("mod.ts"), [source("plugins/builtins.ts")]: "./builtins.js" };
  const files = {
    "main.js": `import ${JSON.stringify(source("cli/main.ts"))};`,
    "worker.js": `import ${JSON.stringify(source("plugins/worker.ts"))};`,
    "builtins.js": `import { bundledHooks as hooks } from ${JSON.stringify(source("hooks/mod.ts"))};
    export const loadBuiltins = async () => ({
      hooks,
      ...JSON.parse(${JSON.stringify(JSON.stringify({ manifests, skills }))}),
      workerEntry: import.meta.resolve("./worker.js"),
      ${launcher ? "ownEntry: (name) => import.meta.resolve(`./worker-${name}.js`)," : ""}
      command: [${launcher ? JSON.stringify(launcher) : "Deno.execPath()"}],
    });`,
    "deno.json": JSON.stringify({ imports }),
    "deno.lock": Deno.readTextFileSync(`${ROOT}/deno.lock`),
  };
  try {
    for (const [name, text] of Object.entries(files)) Deno.writeTextFileSync(`${scratch}/${name}`, text);
    // One at a time: chunks that both entries shared would be more, and smaller, files for each to load.
    for (const entry of ["main.js", "worker.js"]) {
      await deno(["bundle", "--quiet", "--minify", "--code-splitting", "--outdir", outdir, entry], { cwd: scratch });
      // A single executable holds only what the runtime can see being imported.
      if (launcher && entry === "main.js") rewrite(outdir, hideLazyImports);
    }
    rewrite(outdir, deferRequire);
    if (launcher) writeWorkerEntries(outdir);
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }
}
