// A language server that only publishes. A line with BAD is an error, and one with WARN a warning. A line `BREAK name`
// is an error in that other file. CRASH ends it, and it ignores a text with SLEEP. It notes its pid in the file `pids`.
import { frame, unframer } from "../../../plugins/lsp/frames.ts";

Deno.writeTextFileSync("pids", `${Deno.pid}\n`, { append: true });
setInterval(() => {}, 1000);

const send = (message) => console.log(frame({ jsonrpc: "2.0", ...message }));
const publish = (params) => send({ method: "textDocument/publishDiagnostics", params });
const at = (line, message, severity = 1) => ({ range: { start: { line, character: 0 } }, message, severity });

function check({ uri, version }, text) {
  if (text.includes("CRASH")) Deno.exit(7);
  if (text.includes("SLEEP")) return;
  publish({ uri, version: version - 1, diagnostics: [at(0, "Stale")] });
  for (const [, name] of text.matchAll(/^BREAK (.*)/gm)) {
    publish({ uri: new URL(name, uri).href, diagnostics: [at(1, "Broken")] });
  }
  const lines = text.split("\n");
  publish({
    uri,
    version,
    diagnostics: lines.flatMap((line, i) => /BAD|WARN/.test(line) ? at(i, line, /BAD/.test(line) ? 1 : 2) : []),
  });
}

const unframe = unframer();
for await (const piece of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
  for (const { id, method, params } of unframe(piece)) {
    if (method === "initialize") send({ id, result: { capabilities: {} } });
    if (method === "textDocument/didOpen") check(params.textDocument, params.textDocument.text);
    if (method === "textDocument/didChange") check(params.textDocument, params.contentChanges[0].text);
  }
}
