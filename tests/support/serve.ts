// A running `jig serve`, and a client for it.
import { installed } from "./sandbox.ts";

export async function serve(box, ...args) {
  const options = {
    args: ["serve", ...args],
    cwd: box.project,
    env: box.env,
    clearEnv: true,
    stdin: "null",
    stdout: "piped",
  };
  const child = new Deno.Command(installed(), options).spawn();
  const { value } = await child.stdout.pipeThrough(new TextDecoderStream()).getReader().read();
  const { url = "http://localhost", socket, token } = JSON.parse(value);
  const client = Deno.createHttpClient(socket ? { proxy: { transport: "unix", path: socket } } : {});
  const request = (method, path, body, headers = { authorization: `Bearer ${token}` }) =>
    fetch(url + path, { method, client, headers, body: typeof body === "object" ? JSON.stringify(body) : body });
  const json = async (...parts) => {
    const response = await request(...parts);
    return { status: response.status, body: await response.json() };
  };
  return {
    url,
    token,
    pid: child.pid,
    request,
    json,
    open: async (wish = {}) => `/sessions/${(await json("POST", "/sessions", wish)).body.sessionId}`,
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.status;
      client.close();
    },
  };
}

/** The events of a response, up to and with the first result. */
export async function* eventsOf(response) {
  let rest = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((line) => line.startsWith("data: "))) {
      const event = JSON.parse(line.slice(6));
      yield event;
      if (event.type === "result") return;
    }
  }
}
