import assert from "node:assert/strict";
import { defineTool } from "../../../mod.ts";
import { rig } from "../../support/agent.ts";

const echo = defineTool({
  name: "Echo",
  description: "Gives its arguments back",
  effect: "read",
  subject: { path: "file" },
  aliases: ["Repeat"],
  parameter_aliases: { path: "file", "-n": "count" },
  hidden_parameters: { quiet: { type: "boolean" } },
  parameters: {
    type: "object",
    properties: {
      file: { type: "string" },
      count: { type: "integer" },
      steps: { type: "array", items: { type: "object", properties: { all: { type: "boolean" } } } },
    },
  },
  run: (input) => JSON.stringify(input),
});

async function resultsOf(calls, options) {
  await using t = await rig([{ calls }], { tools: [echo], ...options });
  await t.agent.run("Go.");
  return { results: t.model.results(), ...t };
}

Deno.test("numbers, booleans and lists that come as strings are taken, and a string stays one", async () => {
  const { results } = await resultsOf([
    ["Echo", { file: "12", count: "3", quiet: "True", steps: '[{"all": "false"}, {"all": null}]' }],
    ["Echo", { count: "3.5" }],
  ]);
  assert.deepEqual(results, [
    '{"file":"12","count":3,"quiet":true,"steps":[{"all":false},{}]}',
    'The arguments of Echo are not valid. "count" must be of type integer.',
  ]);
});

Deno.test("another name for a tool or an argument meets the same rules as the real one", async () => {
  const { results, events, model } = await resultsOf([
    ["repeat", { path: "a", "-n": 2, file: null }],
    ["Repeat", { path: "secret" }],
  ], { rules: { deny: ["Echo(path:secret)"] } });
  assert.equal(results[0], '{"file":"a","count":2}');
  assert.match(results[1], /^Not run\. .*Echo\(path:secret\)/);
  assert.deepEqual(events.filter(({ type }) => type === "tool_start").map(({ tool }) => tool), ["Echo", "Echo"]);
  assert.doesNotMatch(JSON.stringify(model.requests[0].body.tools), /Repeat|quiet|-n/);
});

Deno.test("an argument that has no effect is named", async () => {
  const { results } = await resultsOf([["Echo", { file: "a", path: "b", backwards: true }]]);
  assert.equal(results[0].split("\n").at(-1), "[Ignored: path, backwards. Echo takes file, count, steps.]");
});
