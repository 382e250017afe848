import * as fc from "fast-check";

export { fc };

/** Checks a property with a fixed seed. JIG_FUZZ_SECONDS makes it a fuzz run of that length, with a fresh seed. Await it. */
export function holds(...parts) {
  return holdsFor(200, ...parts);
}

/** For a property whose cases are slow. */
export function holdsFor(numRuns, ...parts) {
  const seconds = Number(Deno.env.get("JIG_FUZZ_SECONDS"));
  const options = seconds
    ? { numRuns: 1e9, plugins: [fc.interruptAfterTimeLimit(seconds * 1000)] }
    : { seed: 20260101, numRuns };
  const isAsync = parts.at(-1).constructor.name === "AsyncFunction";
  return fc.assert(isAsync ? fc.asyncProperty(...parts) : fc.property(...parts), options);
}

/** Text made of the given pieces. */
export function textOf(pieces, maxLength = 30) {
  return fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((parts) => parts.join(""));
}

/** `text` cut at the given places. */
export function cut(text, places) {
  const at = [0, ...places.map((place) => place % (text.length + 1)).sort((a, b) => a - b), text.length];
  return at.slice(1).map((end, i) => text.slice(at[i], end));
}
