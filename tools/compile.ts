// Builds `dist/jig`, and tries it. `deno compile` downloads its runtime from Deno's own site.
import { bundle, deno, ROOT, RUN_FLAGS } from "./build.ts";

const output = `${ROOT}/dist/jig`;
const scratch = Deno.makeTempDirSync({ prefix: "jig-compile-" });
const buildOnly = Deno.args.includes("--no-smoke-test");
const passedOn = Deno.args.filter((arg) => arg !== "--no-smoke-test");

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
  const args = [...RUN_FLAGS, "--no-check", "--include", "worker.js", "--output", output, ...passedOn, "main.js"];
  await deno(["compile", ...args], { cwd: `${scratch}/jig` });
  if (!buildOnly) await smokeTest();
  console.log(`Built ${output}${buildOnly ? ", and did not run it" : ""}`);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  Deno.exitCode = 1;
} finally {
  Deno.removeSync(scratch, { recursive: true });
}
