// Turns the many shapes of a provider's failure into a few kinds.
import { JigError, messageOf } from "../../plugins/_kit/error.ts";
import { isRecord, parseJson } from "../../plugins/_kit/text.ts";

const RETRIED = ["network", "server", "incomplete", "rate_limit"];
const MESSAGE_LENGTH = 500;
const OVERFLOW =
  /context[_ ]length[_ ]exceeded|exceeds the (available )?context|prompt is too long|maximum context length|exceed_context_size|input token count.{0,80}exceeds/i;

export class ModelError extends JigError {
  /** How long the provider asked to be left alone. */
  readonly retryAfterMs: number | undefined;

  constructor(kind: string, message: string, retryAfterMs?: number) {
    super(kind, message);
    this.retryAfterMs = retryAfterMs;
  }

  get retried(): boolean {
    return RETRIED.includes(this.kind);
  }
}

/** `body` came with an error `status` or, without one, as an event of the stream. */
export function providerError(body: unknown, status?: number, headers?: Headers): ModelError {
  let detail = typeof body === "string" ? parseJson(body) ?? body : body;
  while (Array.isArray(detail) || (isRecord(detail) && detail.error)) {
    detail = Array.isArray(detail) ? detail[0] : detail.error;
  }
  const fields = isRecord(detail) ? detail : { message: detail ?? "" };
  const said = String(fields.message ?? JSON.stringify(fields)).replace(/\s+/g, " ").trim().slice(0, MESSAGE_LENGTH);
  const code = status ?? (typeof fields.code === "number" ? fields.code : undefined);
  const wait = headers && retryAfter(headers);
  const kind = classify(JSON.stringify(fields), code, wait !== undefined);
  return new ModelError(kind, `${said || "The provider gave no reason."}${code ? ` (HTTP ${code})` : ""}`, wait);
}

function classify(text: string, code: number | undefined, asksToWait: boolean): string {
  if (/insufficient_quota|spend_limit_reached|billing_error/.test(text)) return "quota";
  if (code === 402) return asksToWait ? "rate_limit" : "quota";
  if (code === 429 || /"rate_limit_(error|exceeded)"/.test(text)) return "rate_limit";
  if (OVERFLOW.test(text)) return "context_overflow";
  if (code === 401 || code === 403 || /"(authentication_error|permission_error|invalid_api_key)"/.test(text)) {
    return "auth";
  }
  if (code === undefined) return /"(invalid_request_error|not_found_error)"/.test(text) ? "bad_request" : "server";
  return code >= 500 || code === 408 || code === 409 ? "server" : "bad_request";
}

function retryAfter(headers: Headers): number | undefined {
  const header = headers.get("retry-after") ?? "";
  const waits = [parseFloat(headers.get("retry-after-ms") ?? ""), Number(header || NaN) * 1000];
  const wait = [...waits, Date.parse(header) - Date.now()].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

export function networkError(url: string, error: unknown): ModelError {
  let cause = error;
  while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
  return new ModelError("network", `Cannot reach ${new URL(url).origin}: ${messageOf(cause).split(": ").at(-1)}.`);
}
