// OpenAI's sign-in service, with the checks that its documentation lists.
import { createHash } from "node:crypto";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { startSite } from "./site.ts";

const SCOPE = "openid profile email offline_access resource.invoke chatgpt.tokens.use.direct";
const RESOURCE = "https://api.openai.com/v1";
const [keys, otherKeys] = await Promise.all([generateKeyPair("RS256"), generateKeyPair("RS256")]);

/** `quirks` changes the next answers: `scope`, `claims`, `forged`, `expires_in`, `refuse` (an error code) or `status`. */
export function startAuth(quirks = {}) {
  const state = { authorizations: [], refreshes: 0, revoked: [], access: undefined, refresh: undefined, quirks };
  const refuse = (error) => Response.json({ error }, { status: 400 });
  let issued = 0;

  async function tokens({ nonce }) {
    const claims = { iss: site.url, aud: "oaiapp_1", sub: "user-1", email: "dev@example.com", nonce, ...quirks.claims };
    const id_token = await new SignJWT(claims).setProtectedHeader({ alg: "RS256" }).setExpirationTime("1h")
      .sign((quirks.forged ? otherKeys : keys).privateKey);
    [state.access, state.refresh] = [`access-token-${++issued}`, `refresh-token-${issued}`];
    const { scope = SCOPE, expires_in = 3600 } = quirks;
    return Response.json({ access_token: state.access, refresh_token: state.refresh, id_token, scope, expires_in });
  }

  const site = startSite({
    "/.well-known/jwks.json": async () => Response.json({ keys: [await exportJWK(keys.publicKey)] }),
    "/api/accounts/authorize": ({ url }) => {
      const query = Object.fromEntries(new URL(url).searchParams), isNew = query.client_id === "dynamic_agent_client";
      const isValid = query.scope === SCOPE && query.resource === RESOURCE && query.code_challenge_method === "S256" &&
        /^http:\/\/127\.0\.0\.1:\d+\/auth\/callback$/.test(query.redirect_uri) && query.nonce &&
        /^urn:uuid:/.test(query.ext_agent_host_id) && isNew === Boolean(query.agent_name_hint);
      if (!isValid) return refuse("invalid_request");
      state.authorizations.push(query);
      const back = new URLSearchParams({ code: "code", state: query.state, ...isNew && { client_id: "oaiapp_1" } });
      return new Response(null, { status: 302, headers: { location: `${query.redirect_uri}?${back}` } });
    },
    "/api/accounts/oauth/token": async (request) => {
      const form = Object.fromEntries(await request.formData()), asked = state.authorizations.at(-1);
      if (quirks.status) return new Response("Down", { status: quirks.status });
      if (quirks.refuse) return refuse(quirks.refuse);
      if (form.client_id !== "oaiapp_1" || form.resource !== RESOURCE) return refuse("invalid_client");
      if (form.grant_type === "refresh_token") {
        if (form.refresh_token !== state.refresh) return refuse({ code: "refresh_token_reused" });
        state.refreshes++;
        state.refresh = undefined;
        await quirks.delay?.();
        return await tokens({});
      }
      const challenge = createHash("sha256").update(form.code_verifier).digest("base64url");
      return challenge === asked.code_challenge && form.redirect_uri === asked.redirect_uri
        ? await tokens(asked)
        : refuse("invalid_grant");
    },
    "/api/accounts/oauth/revoke": async (request) => {
      state.revoked.push((await request.formData()).get("token"));
      return new Response();
    },
  });
  return Object.assign(state, { url: site.url, [Symbol.asyncDispose]: site[Symbol.asyncDispose] });
}
