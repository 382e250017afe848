import assert from "node:assert/strict";
import { rig } from "../../support/agent.ts";
import { sse } from "../../support/model_server.ts";
import { providersAt } from "../../support/providers.ts";
import { startSite, withSettings } from "../../support/site.ts";

const hit = { title: "Deno \x1b[31m文档", url: "https://docs.example/a" };
const denied = (status = 401) => new Response("Bad key", { status });
const PAGES = {
  "/exa/search": async (request) => {
    const { query, numResults } = await request.json();
    if (request.headers.get("x-api-key") !== "key") return denied();
    return Response.json({ results: [{ ...hit, highlights: [`${query} ${numResults}`] }] });
  },
  "/brave/res/v1/web/search": ({ url, headers }) => {
    const { q, count } = Object.fromEntries(new URL(url).searchParams);
    if (headers.get("x-subscription-token") !== "key") return denied(422);
    return Response.json({ web: { results: [{ ...hit, description: `${q} ${count}` }] } });
  },
  "/searxng/search": ({ url }) => {
    const { q, format } = Object.fromEntries(new URL(url).searchParams);
    if (q === "down") return Response.json({ results: [], unresponsive_engines: [["wiki", "timeout"]] });
    return format === "json" ? Response.json({ results: [{ ...hit, content: `${q}\n1` }, hit] }) : denied();
  },
};

async function search(name, env, query = "a&b 中") {
  await using site = startSite(PAGES);
  await using t = await withSettings({ web: { [`${name}_url`]: `${site.url}/${name}/` } }, { env });
  return (await t.call("WebSearch", { query, count: 1 })).content;
}

for (const [name, env] of [["exa", { EXA_API_KEY: "key" }], ["brave", { BRAVE_API_KEY: "key" }], ["searxng", {}]]) {
  Deno.test(`WebSearch works through ${name}`, async () => {
    assert.equal(await search(name, env), "1. Deno 文档\n   https://docs.example/a\n   a&b 中 1");
  });
}

Deno.test("a search that is not set up, or is refused, says what to do", async () => {
  assert.match(
    await search("exa", {}),
    /set EXA_API_KEY or BRAVE_API_KEY or plugins\.web\.searxng_url\. openai\/demo has no web search/,
  );
  assert.match(await search("exa", { EXA_API_KEY: "wrong" }), /status 401\. Check EXA_API_KEY\. Bad key$/);
  assert.match(await search("brave", { BRAVE_API_KEY: "wrong" }), /status 422\. Check BRAVE_API_KEY\./);
  assert.match(await search("searxng", {}, "down"), /failed: no engine answered: wiki,timeout$/);
});

const CITED = { type: "url_citation", ...hit };
const SEARCHED = {
  "anthropic/claude-sonnet-5-5": ["web_search_20250305", [
    { type: "message_start", message: { usage: { input_tokens: 0, output_tokens: 0 } } },
    { type: "content_block_start", index: 0, content_block: { type: "server_tool_use", id: "s", name: "web_search" } },
    { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: '{"query":"q"}' } },
    { type: "content_block_start", index: 1, content_block: { type: "web_search_tool_result", content: [hit, hit] } },
    { type: "content_block_start", index: 2, content_block: { type: "text", text: "It says so." } },
    {
      type: "message_delta",
      delta: { stop_reason: "end_turn" },
      usage: { server_tool_use: { web_search_requests: 1 } },
    },
  ]],
  "openai/gpt-6.3-astra": ["web_search", [{
    type: "response.completed",
    response: {
      usage: { input_tokens: 0, output_tokens: 0 },
      output: [
        { type: "web_search_call", id: "ws_1", action: { type: "search" } },
        { type: "message", content: [{ type: "output_text", text: "It says so.", annotations: [CITED] }] },
      ],
    },
  }]],
  "openrouter/openai/gpt-5.5": ["openrouter:web_search", [
    { choices: [{ delta: { content: "It says so.", annotations: [{ type: "url_citation", url_citation: hit }] } }] },
    { choices: [{ finish_reason: "stop" }], usage: { cost: 0.01 } },
  ]],
};

for (const [model, [type, events]] of Object.entries(SEARCHED)) {
  Deno.test(`with no service set up, the provider searches, in a request of its own that is paid for (${model})`, async () => {
    const usage = { input: 0, output: 0, cacheRead: 0 };
    await using t = await rig([{ calls: [["WebSearch", { query: "kettles" }]], usage }, { sse: sse(...events) }, {
      text: "Done.",
      usage,
    }], {
      model,
      plugins: [],
      rules: { allow: ["WebSearch"] },
      env: (server) => ({ ...providersAt(server), OPENROUTER_BASE_URL: server.url }),
    });
    assert.equal((await t.agent.run("Find it.")).costUsd, 0.01);
    assert.equal(t.agent.messages[2].content, "1. Deno 文档\n   https://docs.example/a\n\nIt says so.");
    const { body, raw } = t.model.requests[1];
    assert.deepEqual([body.tools.map((tool) => tool.type), raw.includes("kettles"), raw.includes("Find it.")], [
      [type],
      true,
      false,
    ]);
  });
}
