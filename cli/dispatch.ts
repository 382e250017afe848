// Finds the command that the words name, runs it, and prints its result.
import config from "../deno.json" with { type: "json" };
import type { CommandSpec } from "../lib/plugin/command.ts";
import type { CommandResult } from "../lib/plugin/sandbox.ts";
import { didYouMean, JigError } from "../plugins/_kit/error.ts";
import { loadBuiltins } from "../plugins/builtins.ts";
import { findCommand, parseWords, splitLeading } from "./args.ts";
import type { Cli } from "./cli.ts";
import { CORE_COMMANDS, type CoreCommand } from "./core_commands.ts";
import { helpFor, overview } from "./help.ts";
import { clearProgress, printJson, showProgress, stderr, stdout, warn } from "./output.ts";

/** Gives the exit status. */
export async function dispatch(argv: string[]): Promise<number> {
  const { leading, words } = splitLeading(argv);
  if (["--version", "-V", "version"].includes(words[0])) {
    if (argv.includes("--json")) printJson({ version: config.version });
    else stdout.line(`jig ${config.version}`);
    return 0;
  }
  const builtins = await loadBuiltins();
  const declared = builtins.manifests.flatMap(({ commands = [], group }) =>
    commands.map((spec) => ({ group, ...spec }))
  );
  const specs: (CommandSpec | CoreCommand)[] = [...CORE_COMMANDS, ...declared];
  if (words[0] === "help") leading.push("--help"), words.shift();
  if (!words.length) return stdout.line(overview(specs)), 0;

  const found = findCommand(specs, words);
  const family = specs.filter(({ name }) => name.startsWith(`${words[0]} `));
  const bare = !found || words.length - found.rest.length === 1;
  if (family.length && bare && [...leading, ...words].some((word) => word === "--help" || word === "-h")) {
    return stdout.line(helpFor(words[0], specs)), 0;
  }
  const strayWord = family.length && bare && /^\w/.test(words[1] ?? "") &&
    !(found?.spec.name === words[0] && found.spec.args);
  if (!found || strayWord) throw unknownCommand(words, specs, family);

  const { spec, rest } = found;
  const { common, args } = await parseWords(spec, [...leading, ...rest]);
  if (common.help) return stdout.line(helpFor(spec.name, specs)), 0;
  const checked = args();
  const cli = new (await import("./cli.ts")).Cli(builtins, common);
  try {
    const { data, text, exitCode } = "load" in spec
      ? await runCore(cli, spec, checked)
      : await runPlugin(cli, spec, checked);
    if (text) stdout.line(text);
    else if (data !== undefined) printJson(data, stdout.terminal ? 2 : undefined);
    return cli.interruptedWith ?? exitCode;
  } catch (error) {
    if (cli.interruptedWith === undefined) throw error;
    return cli.interruptedWith;
  } finally {
    clearProgress();
    await cli.close();
  }
}

function viewOf(): { terminal: boolean; color: boolean; columns: number } {
  return { terminal: stdout.terminal, color: stdout.color, columns: stdout.columns };
}

async function runCore(cli: Cli, { name, load }: CoreCommand, args: Record<string, unknown>): Promise<CommandResult> {
  const handler = (await load()).handlers[name];
  const data = await handler.run(args, cli);
  const exitCode = handler.exitCode?.(data) ?? 0;
  if (handler.streams) return { exitCode };
  return cli.json
    ? { data: data ?? null, exitCode }
    : { text: handler.render?.(data, { ...viewOf(), args }), exitCode };
}

async function runPlugin(cli: Cli, { name }: CommandSpec, args: Record<string, unknown>): Promise<CommandResult> {
  cli.catchSignals();
  const progress = async (text: string): Promise<void> => {
    if (stderr.terminal) showProgress((await import("../plugins/_kit/table.ts")).oneLine(text, stderr.columns - 1));
  };
  const result = await (await cli.host()).runCommand(
    name,
    args,
    { signal: cli.signal, warn, progress },
    cli.json ? undefined : viewOf(),
  );
  return cli.json ? { ...result, data: result.data ?? null } : result;
}

function unknownCommand([first, second]: string[], specs: CommandSpec[], family: CommandSpec[]): JigError {
  if (first.startsWith("-")) return new JigError("usage", `A command must come before ${first}. See \`jig --help\`.`);
  if (!family.length) {
    const known = specs.flatMap(({ name, aliases = [] }) => [name, ...aliases]).map((name) => name.split(" ")[0]);
    return new JigError("usage", `There is no command "${first}".${didYouMean(first, known)} See \`jig --help\`.`);
  }
  const known = [...new Set(family.map(({ name }) => name.split(" ")[1]))];
  const cause = second ? `There is no command "${first} ${second}".${didYouMean(second, known)} ` : "";
  return new JigError("usage", `${cause}After "${first}" comes one of: ${known.join(", ")}.`);
}
