// The runtime lets a worker import packages whatever its grant, and in a single executable any file too. So a plugin
// that does not ship with jig may import only its own files and some of Node's modules.
import { registerHooks } from "node:module";
import process from "node:process";

/** Those that only compute, and those that the runtime holds to the grant. */
const NODE_MODULES =
  ("assert buffer crypto dns events fs http https net os path perf_hooks querystring readline sqlite stream " +
    "string_decoder timers tls url util zlib").split(" ");

const PROCESS_WIDE = "binding _linkedBinding dlopen chdir exit reallyExit abort kill _kill umask".split(" ");

function isAllowedBuiltin(name: string): boolean {
  return NODE_MODULES.includes(name.replace(/^node:/, "").split("/")[0]);
}

function refuse(what: string, advice = ""): never {
  throw new Error(`plugins cannot ${what}.${advice && ` ${advice}`}`);
}

function refuseImport(name: string): never {
  if (name === "jig") refuse("import code from jig", "Write `import type`: all else comes in the context.");
  if (name.startsWith("node:")) refuse(`import ${name}`, `Of Node's modules they have: ${NODE_MODULES.join(", ")}.`);
  return refuse(`import ${name}`, isAllowedBuiltin(name) ? `Write node:${name}.` : "Bundle it into the plugin.");
}

/** `folder` is the plugin's own, as a URL that ends with a slash. */
export function guardImports(folder: string): void {
  registerHooks({
    resolve(specifier, context, next) {
      const url = URL.parse(specifier, /^\.{0,2}\//.test(specifier) ? context.parentURL : undefined);
      const isOwn = url?.href.startsWith(folder) && !/%2f/i.test(url.pathname.slice(new URL(folder).pathname.length));
      if (!isOwn && !(specifier.startsWith("node:") && isAllowedBuiltin(specifier))) refuseImport(specifier);
      return next(specifier, context);
    },
    // Without a hook of this kind, the runtime gives its own verdict on a static import before `resolve` can.
    load: (url, context, next) => next(url, context),
  });

  const replace = (holder: object, name: string, value: unknown): void =>
    void Object.defineProperty(holder, name, { value, writable: false, configurable: false });
  const builtin = process.getBuiltinModule;
  replace(process, "getBuiltinModule", (name: string) => isAllowedBuiltin(name) ? builtin(name) : refuseImport(name));
  // A nested worker would start without this guard.
  replace(globalThis, "Worker", function () {
    refuse("start workers but through context.parallel");
  });
  for (const name of PROCESS_WIDE) replace(process, name, () => refuse(`use process.${name}`));
  for (const name of ["stdin", "stdout", "stderr"]) {
    Object.defineProperty(process, name, { get: () => refuse(`use process.${name}`), configurable: false });
  }
  replace(process, "env", {});
}
