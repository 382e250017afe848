// Builds the single executable, and tries it. `deno compile` downloads its runtime from Deno's own site.
import { parseArgs } from "node:util";
import { messageOf } from "../plugins/_kit/error.ts";
import { resolve } from "../plugins/_kit/path.ts";
import { bundle, deno, ROOT, RUN_FLAGS } from "./build.ts";

const { values: flags } = parseArgs({
  args: Deno.args,
  options: { output: { type: "string" }, target: { type: "string" }, "no-smoke-test": { type: "boolean" } },
});
const output = resolve(ROOT, flags.output ?? "dist/jig");
const scratch = Deno.makeTempDirSync({ prefix: "jig-compile-" });

/** `doctor` starts every plugin's worker, which is what could differ in an executable. */
async function smokeTest(): Promise<void> {
  const env = { HOME: `${scratch}/home`, PATH: Deno.env.get("PATH") ?? "", JIG_MODEL: "llamacpp/none" };
  const options: Deno.CommandOptions = { args: ["doctor"], cwd: scratch, env, clearEnv: true, stdin: "null" };
  const { success, stdout } = await new Deno.Command(output, options).output();
  const said = new TextDecoder().decode(stdout);
  if (!success || !/^ok +plugins/m.test(said)) throw new Error(`The executable failed its smoke test:\n${said}`);
}

try {
  await bundle(`${scratch}/jig`);
  const target = flags.target ? ["--target", flags.target] : [];
  const args = [...RUN_FLAGS, ...target, "--no-check", "--include", "worker.js", "--output", output, "main.js"];
  await deno(["compile", ...args], { cwd: `${scratch}/jig` });
  const runs = !flags["no-smoke-test"] && (flags.target ?? Deno.build.target) === Deno.build.target;
  if (runs) await smokeTest();
  console.log(`Built ${output}${runs ? "" : ", and did not run it"}`);
} catch (error) {
  console.error(messageOf(error));
  Deno.exitCode = 1;
} finally {
  Deno.removeSync(scratch, { recursive: true });
}
