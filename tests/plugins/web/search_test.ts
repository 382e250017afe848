import assert from "node:assert/strict";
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
  assert.match(await search("exa", {}), /set EXA_API_KEY or BRAVE_API_KEY or plugins\.web\.searxng_url\.$/);
  assert.match(await search("exa", { EXA_API_KEY: "wrong" }), /status 401\. Check EXA_API_KEY\. Bad key$/);
  assert.match(await search("brave", { BRAVE_API_KEY: "wrong" }), /status 422\. Check BRAVE_API_KEY\./);
  assert.match(await search("searxng", {}, "down"), /failed: no engine answered: wiki,timeout$/);
});
