import OpenAI, { type APIError } from "openai";
import { providerError } from "./errors.ts";
import type { Model } from "./providers.ts";
import { clientOptions, memo } from "./sdk.ts";

class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    throw providerError(body ?? text, status, headers);
  }
}

export const openaiClient: (model: Model) => OpenAI = memo((model) => {
  const account = model.provider === "openai" ? {} : { organization: null, project: null };
  return new Client({ ...clientOptions(model, "openai"), ...account, adminAPIKey: null });
});
