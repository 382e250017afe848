// What the build does for the sake of start-up. None of it changes what the code does.
import { registry } from "../plugins/registry.ts";

/** V8 compiles a file with this comment whole, so that Deno's code cache holds its functions and not only its top level. */
const EAGER = "//# allFunctionsCalledOnLoad\n";
/** A larger chunk, unless the entry itself needs it, is a package of which most is never called. */
const MAX_EAGER_BYTES = 80_000;

/**
 * jig's runs are short. By default V8 starts its costliest compiler, and helpers for its collector, on threads that
 * then take the cores from the work itself: a sixth of the processor time of a first `jig cost`.
 */
const ENGINE = "--v8-flags=--invocation-count-for-turbofan=100000,--no-parallel-scavenge";

/** V8's flags are no stable interface, and Deno refuses to start with one that it does not know, so they are tried. */
export function engineFlags(wanted: string = ENGINE): string[] {
  return new Deno.Command(Deno.execPath(), { args: ["eval", wanted, "0"] }).outputSync().success ? [wanted] : [];
}

interface Graph {
  modules: { specifier: string; dependencies?: { code?: { specifier: string }; isDynamic?: boolean }[] }[];
}

/** The project's modules that `roots` load before they run. `graph` is what `deno info --json` prints. */
export function loadedBy(roots: string[], graph: Graph): string[] {
  const found = new Set(roots), byUrl = new Map(graph.modules.map((module) => [module.specifier, module]));
  for (const url of found) {
    for (const { code, isDynamic } of byUrl.get(url)?.dependencies ?? []) {
      if (code && !isDynamic && /^file:.*\.ts$/.test(code.specifier)) found.add(code.specifier);
    }
  }
  return [...found];
}

/**
 * Has the bundler put `urls` in one chunk. It makes a chunk for each set of entries that reach a module, so each is
 * replaced by a stand-in that reaches them all. Gives the stand-ins, and the import map that brings them in.
 */
export function asOneChunk(
  urls: string[],
): { files: Record<string, string>; imports: Record<string, string>; scopes: Record<string, Record<string, string>> } {
  const files = { "one/all.js": urls.map((url) => `import ${JSON.stringify(url)};`).join("\n") };
  const standIns = urls.map((url, i) => [`one/${i}.js`, `import "./all.js"; export * from ${JSON.stringify(url)};`]);
  return {
    files: { ...files, ...Object.fromEntries(standIns) },
    imports: Object.fromEntries(urls.map((url, i) => [url, `./one/${i}.js`])),
    scopes: { "./one/": Object.fromEntries(urls.map((url) => [url, url])) },
  };
}

export function rewrite(folder: string, change: (code: string, name: string) => string): void {
  for (const { name } of [...Deno.readDirSync(folder)].filter(({ name }) => name.endsWith(".js"))) {
    Deno.writeTextFileSync(`${folder}/${name}`, change(Deno.readTextFileSync(`${folder}/${name}`), name));
  }
}

/** If one package calls `require`, the bundler has every entry load `node:module`, which is as slow as Deno's start. */
export function deferRequire(code: string): string {
  return code.replace(
    /import\s*\{\s*createRequire as (__deno_internal_createRequire)\s*\}\s*from\s*"node:module";/,
    'var $1=url=>id=>globalThis.process.getBuiltinModule("node:module").createRequire(url)(id);',
  );
}

export function compileEagerly(folder: string): void {
  const main = Deno.readTextFileSync(`${folder}/main.js`);
  rewrite(folder, (code, name) => code.length <= MAX_EAGER_BYTES || main.includes(name) ? EAGER + code : code);
}

/** Before it runs anything, Deno reads every file that an `import("…")` names, unless the name is an expression. */
export function hideLazyImports(code: string): string {
  return code.replace(/\bimport\(("\.\/[\w.-]+\.js")\)/g, "import((0,$1))");
}

/**
 * Gives each built-in plugin a copy of the workers' entry that names only that plugin. The entry itself is left for the
 * other plugins. They may not read jig's folder, and so can import only what it was seen to name: their guard.
 */
export function writeWorkerEntries(folder: string): void {
  const code = Deno.readTextFileSync(`${folder}/worker.js`);
  const naming = (name?: string): string =>
    code.replace(/"?([\w-]+)"?:\(\)=>import\("[^"]+"\)/g, (line, key) => key === name ? line : `"${key}":0`);
  const guards = [...Deno.readDirSync(folder)].filter(({ name }) => name.startsWith("import_guard-"));
  for (const name of Object.keys(registry)) Deno.writeTextFileSync(`${folder}/worker-${name}.js`, naming(name));
  Deno.writeTextFileSync(
    `${folder}/worker.js`,
    naming() + guards.map(({ name }) => `()=>import("./${name}");`).join(""),
  );
}
