// Characters that a model cannot tell apart on the page, and so cannot copy.

const INVISIBLE = /[\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|\ufe0f/g;
const SPACE = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;
const DASH = /[\u2010-\u2015\u2212]/g;
const SINGLE_QUOTE = /[\u2018-\u201b]/g;
const DOUBLE_QUOTE = /[\u201c-\u201f]/g;

const NAMES: [characters: RegExp, name: string][] = [
  [/\t/, "tab"],
  [/[\u00a0\u202f]/, "no-break space"],
  [SPACE, "special space"],
  [INVISIBLE, "zero-width character"],
  [DASH, "dash"],
  [SINGLE_QUOTE, "curly quote"],
  [DOUBLE_QUOTE, "curly quote"],
  [/[\u0300-\u036f\u1160-\u11ff\u3099\u309a]/, "combining character, as in NFD"],
];

/** `text` in NFD, with ASCII spaces, dashes and quotes, and without invisible characters. */
export function foldLookAlikes(text: string): string {
  if (!/\P{ASCII}/u.test(text)) return text;
  return text.replace(INVISIBLE, "").replace(SPACE, " ").replace(DASH, "-").replace(SINGLE_QUOTE, "'")
    .replace(DOUBLE_QUOTE, '"').normalize("NFD");
}

/** The look-alikes that `text` has more of than `other`, as in `U+00A0 (no-break space)`. */
export function lookAlikesIn(text: string, other: string): string[] {
  const surplus = new Map<string, number>();
  for (const character of text) surplus.set(character, (surplus.get(character) ?? 0) + 1);
  for (const character of other) surplus.set(character, (surplus.get(character) ?? 0) - 1);
  return [...surplus].flatMap(([character, times]) => {
    const name = times > 0 && nameOf(character);
    return name ? `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")} (${name})` : [];
  });
}

function nameOf(character: string): string | undefined {
  const name = NAMES.find(([characters]) => character.search(characters) === 0)?.[1];
  return name ?? (character.normalize("NFD") === character ? undefined : `${character} composed, as in NFC`);
}
