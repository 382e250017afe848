// A web site on loopback, which has two names: 127.0.0.1 and localhost.
import { tools } from "./agent.ts";

export const html = (body, type = "text/html; charset=utf-8") =>
  new Response(body, { headers: { "content-type": type } });
export const redirect = (location) => new Response(null, { status: 302, headers: { location } });

/** `pages` maps a path to its HTML, or to a function of the request and the site. */
export function startSite(pages) {
  const seen = [], stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal }, (request) => {
    const { hostname, pathname } = new URL(request.url), page = pages[pathname];
    seen.push(hostname + pathname);
    if (page === undefined) return new Response("No such page.", { status: 404 });
    return typeof page === "string" ? html(page.replaceAll("OTHER", site.other)) : page(request, site);
  });
  const { port } = server.addr;
  const site = {
    port,
    seen,
    url: `http://127.0.0.1:${port}`,
    other: `http://localhost:${port}`,
    [Symbol.asyncDispose]: () => (stop.abort(), server.finished),
  };
  return site;
}

/** An agent whose user has these settings for plugins. */
export function withSettings(plugins, options) {
  return tools({ "~/.config/jig/config.yaml": JSON.stringify({ plugins }) }, options);
}
