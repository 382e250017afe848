// What MCP servers add to the start of a run. jig's own server stands in for them.
import { median, replyWith, type Suite, timed } from "./harness.ts";

const ROUNDS = 21;
const SERVERS = ["one", "two", "three"];

export const suite: Suite = async ({ jig, scratch }) => {
  let first = { at: 0, body: "" };
  await using model = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    first = { at: performance.now(), body: await request.text() };
    return replyWith({ role: "assistant", content: "Done." }, "stop");
  });
  const env = {
    JIG_MODEL: "openai/gpt-5",
    OPENAI_API_KEY: "none",
    OPENAI_BASE_URL: `http://127.0.0.1:${model.addr.port}/v1`,
  };
  const [served, bare] = [`${scratch}/served`, `${scratch}/bare`];
  for (const home of [served, bare]) {
    Deno.mkdirSync(home);
    await timed([jig, "config", "set", "model", env.JIG_MODEL], home);
  }
  for (const name of SERVERS) await timed([jig, "mcp", "add", name, "--", jig, "mcp", "serve"], served);

  async function start(home: string): Promise<number> {
    const { startedAt } = await timed([jig, "run", "Hello."], home, env);
    if (first.body.includes("mcp__three__") !== (home === served)) {
      throw new Error(`Wrong tools were offered in ${home}.`);
    }
    return first.at - startedAt;
  }
  const pairs: number[][] = [];
  for (let round = 0; round <= ROUNDS; round++) pairs.push([await start(served), await start(bare)]);
  const [ours, against] = [0, 1].map((side) => median(pairs.slice(1).map((pair) => pair[side])));
  return [
    { what: "Time to the first request, three servers against none", ours, against, unit: "ms", limit: 1.75 },
    { what: "Size of the first request, with no server", ours: first.body.length / 1000, unit: "kB", limit: 10 },
  ];
};
