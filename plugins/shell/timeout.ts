const MAX_SECONDS = 600;

/** Other agents count in milliseconds, and models bring the habit along. */
export function secondsOf(timeout: number): number {
  return Math.min(timeout < 1000 ? timeout : timeout / 1000, MAX_SECONDS);
}
